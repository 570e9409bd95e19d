# The second thesis (Quaranta 2025) in one command: learn Plutchik's emotions from the lyrics of
# Edmonds Dance, label another dataset with that model, cluster its audio, and compare the
# multimodal network with lyrics alone and with fusion. Put both datasets under data/.

datasets:
  edmonds:
    labels: data/edmonds/EdmondsDance.csv
    columns: {label: [Joy, Trust, Fear, Surprise, Sadness, Disgust, Anger, Anticipation]}
  mirex_plutchik:
    audio: data/mirex/audio
    lyrics: data/mirex/lyrics
    labels: data/mirex/labels.csv  # for the artists alone
    labels_from: edmonds
    separator: spectral
    feature_sets: [lyrics, network, multimodal_network, multimodal_audio, fusion]
    clusters: {feature_set: multimodal_audio}

feature_sets:
  network: {include: [lyrics], models: [branches]}
  multimodal_audio: {include: [blocks, emobase]}
  multimodal_network: {include: [lyrics, multimodal_audio], models: [branches]}

evaluation:
  protocols: [nested]
  folds: 5
  repeats: 1
  text: {trials: 1}                # raise this on a GPU
