# The audio features that Quaranta (2025, Tables VIII and IX) selects from Music4All-Onion.
# Put its tables, as downloaded, in a folder `onion`. docs/block-features.md explains the counts.

datasets:
  onion:
    features:
      - onion/id_essentia.tsv.bz2
      - onion/id_emobase_f0_stats.tsv.bz2
      - onion/id_emobase_voice_stats.tsv.bz2
      - onion/id_emobase_mfcc_stats.tsv.bz2
      - onion/id_emobase_lsp_stats.tsv.bz2
      - onion/id_blf_spectralcontrast.tsv.bz2
    # The tables hold no labels. With `labels: TABLE`, the three sets are also compared.
    feature_sets: [selection, general, block_level]
    clusters:
      feature_set: selection
    limit: 33694             # as many songs as the thesis has, of 109,269

feature_sets:
  selection:                 # 2,441 features
    include: [table]
    columns:
      # Melody
      - table.id_emobase_f0_stats.*
      # Harmony
      - table.id_essentia.tonal.hpcp.*
      - table.id_essentia.tonal.tuning_frequency
      - table.id_essentia.tonal.key_krumhansl.strength
      - table.id_essentia.tonal.key_temperley.strength
      - table.id_essentia.tonal.tuning_diatonic_strength
      # Rhythm
      - table.id_essentia.rhythm.bpm_histogram_[0-9]*
      - table.id_essentia.rhythm.bpm_histogram_*_peak_bpm
      - table.id_essentia.rhythm.bpm_histogram_*_peak_weight
      - table.id_essentia.rhythm.onset_rate
      - table.id_essentia.rhythm.beats_count
      - table.id_essentia.rhythm.bpm
      # Dynamics
      - table.id_essentia.lowlevel.spectral_rms.*
      - table.id_essentia.lowlevel.average_loudness
      - table.id_essentia.lowlevel.loudness_ebu128.loudness_range
      - table.id_essentia.lowlevel.loudness_ebu128.short_term.*
      # Expressivity
      - table.id_essentia.lowlevel.silence_rate_*
      # Voice
      - table.id_emobase_voice_stats.*
      # Tone colour
      - table.id_essentia.lowlevel.zerocrossingrate.*
      - table.id_essentia.lowlevel.spectral_strongpeak.*
      - table.id_essentia.lowlevel.spectral_decrease.*
      - table.id_essentia.lowlevel.spectral_contrast_valleys.*
      - table.id_essentia.lowlevel.spectral_entropy.*
      - table.id_essentia.lowlevel.spectral_flux.*
      - table.id_essentia.lowlevel.spectral_rolloff.*
      - table.id_essentia.lowlevel.barkbands.*
      - table.id_essentia.lowlevel.melbands128.*
      - table.id_essentia.lowlevel.erbbands.*
      - table.id_essentia.lowlevel.*bands_spread.*
      - table.id_essentia.lowlevel.dissonance.*
      - table.id_emobase_mfcc_stats.*
      - table.id_emobase_lsp_stats.*
      - table.id_blf_spectralcontrast.*

  general:                   # 56: those of the selection with no digit in the column's name
    include: [selection]
    columns:
      - table.id_emobase_voice_stats.*[!0-9]
      - table.id_essentia.tonal.*[!0-9]
      - table.id_essentia.rhythm.*[!0-9]
      - table.id_essentia.lowlevel.spectral_*[!0-9]
      - table.id_essentia.lowlevel.*bands_spread.*
      - table.id_essentia.lowlevel.average_loudness
      - table.id_essentia.lowlevel.dissonance.*
      - table.id_essentia.lowlevel.zerocrossingrate.*

  block_level:               # 2,385: those with a digit
    include: [selection]
    columns: ["table.*.*[0-9]*"]
