"""The block-level patterns of Seyerlehner, Schedl, Pohle and Knees (2010)."""
