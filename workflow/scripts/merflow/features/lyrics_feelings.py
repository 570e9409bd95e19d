"""What a masked language model is asked about a lyric, and the answers that it may give."""

from merflow.features.glossary import Term

# Each follows the lyric on a line of its own. One wording alone sways the answer.
SENTENCES = (
    "This song makes me feel {}.",
    "The singer is feeling {}.",
    "This is a very {} song.",
    "This song is about {}.",
    "I feel so {}",
)
# Plutchik's eight emotions, then moods of songs that those leave out. Each word is one token of
# RoBERTa's.
_BY_EMOTION = {
    "joy": "happy joyful cheerful ecstatic blessed free alive good",
    "trust": "loved safe secure grateful close connected faithful supported",
    "fear": "afraid scared anxious nervous helpless insecure vulnerable paranoid",
    "surprise": "surprised amazed shocked confused stunned overwhelmed weird",
    "sadness": "sad lonely depressed empty lost hurt sorry",
    "disgust": "disgusted sick ashamed guilty dirty used betrayed stupid",
    "anger": "angry mad furious bitter frustrated annoyed jealous rebellious",
    "anticipation": "hopeful excited eager ready determined optimistic inspired impatient",
    "low arousal": "calm peaceful relaxed sleepy tired bored nostalgic",
    "others": "romantic sexy wild strong confident proud silly",
}
WORDS = tuple(word for words in _BY_EMOTION.values() for word in words.split())

GLOSSARY = [
    Term(
        "feeling.*",
        "nats",
        "How much likelier than the other feeling words a language model finds this one, in "
        "sentences about the lyrics",
    )
]
