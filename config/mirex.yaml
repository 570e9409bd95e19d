# Audio and lyrics, alone and fused, on the MIREX-like dataset (Panda and others 2013).
# Put the dataset in data/mirex.

datasets:
  mirex:
    audio: data/mirex/audio
    lyrics: data/mirex/lyrics
    labels: data/mirex/labels.csv
    separator: spectral
    feature_sets: [all, harmony, embedding, sound, lyrics, fusion]
    models: [kernel]

feature_sets:
  sound: {include: [all, harmony, embedding]}

evaluation:
  protocols: [nested]
