# The demo: 40 short songs that merflow composes and synthesises, so nothing is downloaded.
# For your own songs, run `merflow init FOLDER`. docs/config.md lists every key.

datasets:
  demo:                      # writes results/demo/
    demo: true               # your own would give `audio: FOLDER` and `labels: TABLE`
    separator: spectral      # needs no weights; the default is demucs
    transcriber: contours
    feature_sets: [baseline, percussion, midi, all]

evaluation:
  protocols: [nested, published]
  # The defaults are 10 folds, 3 repeats and 100 trials, which 40 songs cannot use.
  folds: 5
  repeats: 2
  trials: 20
  top_x: [5, 10, 20, 50, 100]
