# The first thesis (Redinho 2023) on MERGE, with its tools: Demucs, MT3 and 10 × 10 folds.
# Put the datasets under data/, and see docs/mt3.md and docs/slurm.md:
#   merflow run --configfile config/merge.yaml --sdm conda --resources gpu=3

datasets:
  audio_complete: &thesis
    audio: data/merge_audio_complete
    labels: data/merge_audio_complete/merge_audio_complete_metadata.csv
    split: data/merge_audio_complete/tvt_dataframes/tvt_70_15_15
    separator: demucs
    transcriber: mt3
    feature_sets:
      - baseline                   # DMCS_Vocals
      - percussion
      - midi
      - midi_percussion
      - baseline_midi_percussion
      - baseline_drums             # DMCS_Drums
      - baseline_no_drums          # DMCS_NoDrums
      - all
  audio_balanced:                  # the songs that datasets share are extracted once
    <<: *thesis
    audio: data/merge_audio_balanced
    labels: data/merge_audio_balanced/merge_audio_balanced_metadata.csv
    split: data/merge_audio_balanced/tvt_dataframes/tvt_70_15_15
  bimodal_complete:
    <<: *thesis
    audio: data/merge_bimodal_complete/audio
    lyrics: data/merge_bimodal_complete/lyrics
    labels: data/merge_bimodal_complete/merge_bimodal_complete_metadata.csv
    split: data/merge_bimodal_complete/tvt_dataframes/tvt_70_15_15
  bimodal_balanced:
    <<: *thesis
    audio: data/merge_bimodal_balanced/audio
    lyrics: data/merge_bimodal_balanced/lyrics
    labels: data/merge_bimodal_balanced/merge_bimodal_balanced_metadata.csv
    split: data/merge_bimodal_balanced/tvt_dataframes/tvt_70_15_15

# For the thesis's Panda set, give a dataset Spleeter's output as `stems`, keep `separator: demucs`,
# and add to its sets one that is defined as {include: [baseline], separator: supplied}.

evaluation:
  protocols: [nested, published]
  folds: 10
  repeats: 10
