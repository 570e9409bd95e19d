# Two datasets from one table of Last.fm tags. docs/labels.md says where to get the lexicons.
#   merflow run --configfile config/tags.yaml
builds:
  # Russell's quadrants, as in the first thesis (Redinho 2023).
  quadrants:
    tables: &onion # joined by id
      - data/onion/id_tags_dict.tsv
      - data/onion/id_genres_mmsr.tsv
      - data/onion/id_information_mmsr.tsv
    warriner: data/lexicons/Ratings_Warriner_et_al.csv
    require: [genre]
    per_quadrant: 50 # fewer than the smallest quadrant has, so that each can choose its genres
    # Warriner rates any word, "summer" too. To count nothing but moods, list them:
    # moods: [happy, fun, angry, aggressive, sad, melancholy, calm, mellow]
    # To have the balanced set validated, with sheets in sheets/quadrants/:
    # audio: data/audio
    # lyrics: data/lyrics
    # listeners: {audio: [first, second], lyrics: [third]}

  # Plutchik's eight emotions, as in the second thesis (Quaranta 2025).
  emotions:
    tables: *onion
    wordnet_affect: data/lexicons/wn-domains-3.2/wn-affect-1.1
    wordnet: data/lexicons/wordnet-1.6
    min_songs: 10 # a study needs as many songs in a class as it has folds
    # ignore: [moody]
    # emotions: {chill: trust}
