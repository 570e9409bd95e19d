"""Words that a lexicon takes for feelings, and that say something else in a tag on a song."""


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


OPINIONS = _words("""
    addictive admirable admiration admire adore amaze amazing amazingly annoy annoying approval
    approve approved astonishing astounding awesome awful awfully bad badly beautiful best bored
    boring brilliant catchy cool crap dazzling dislike dreadful embarrassing enjoy excellent
    fabulous fancy fantastic fascinating fav fave favor favorite favour favourite genius good
    gorgeous great guilty_pleasure hate horrible incredible influential inspired interest
    interesting lame legend likable like likeable liked liking love loved lovely loving marvellous
    marvelous masterpiece nice overrated pathetic perfect perfection poor preference pretty respect
    sensational shit sick sorry stunning stupid super superb surprisingly taste terrible terribly
    terrific trash tremendous ugly underrated wicked wonderful wonderfully
""")
"""What the tagger thinks of the song, and not what it expresses."""

DESCRIPTIONS = _words("""
    acoustic album alternative ambient anthem ballad band bass beat blues christmas classic
    classic_rock classical club contemporary country cover crossover dance disco doom drum dub duet
    duo electronic experimental female folk funk fusion garage gospel gothic guitar hardcore
    heavy_metal hip_hop house import independent indie industrial instrumental jazz live lounge
    lyrics male metal movie music new old oldies opera orchestra other piano polish pop progressive
    psychedelic punk radio rap reggae remix retro rock saxophone singer single ska sludge song soul
    soundtrack strings swing synthesizer techno thrash trance urban video violin vocal voice world
""")
"""Genres, instruments and kinds of recording."""

OTHER_SENSES = _words("""
    affect alert alien attachment bang barrack belonging black blue boot broken capture care catch
    charge chill chilling close cold content crawl creep crush dark dash dear devil dire distance
    down dun dwell ease easy ego electricity emotive entrance fawn fever fit flush gay get get_at
    get_down get_to grand gravel guilty harry heart heat hover howling isolation josh kick kid laden
    lift_up look_for look_to loom low move near occupy pall pick_up plague pose pride quiet_storm
    rag regard rush ruth scene score screaming security shadow shake shake_up smooth sour stew stick
    still sticky stir strike submission submit touch trust urge wake weight wonder worship yellow
""")
"""WordNet-Affect lists a word for any one sense: "black" is shame, "chill" fear, "kick" joy."""

NEGATIONS = _words("no non not never nor anti without dont doesnt isnt aint cant wont")
