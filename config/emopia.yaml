# EMOPIA (Hung and others 2021): piano clips as MIDI alone. Put the dataset in data/emopia.

datasets:
  emopia:
    midi: data/emopia/midis
    labels: data/emopia/label.csv
    split: data/emopia/split
    group: '^Q\d_(.+)_\d+$'        # clips of one song share the middle of their id

evaluation:
  protocols: [nested]
