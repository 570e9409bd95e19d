"""A saved model on new music: predictions, timelines, playlists."""
