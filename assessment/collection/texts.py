"""Every text that assessors read. A campaign can replace any of them, with plain text."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from assessment.method.questions import USUAL, Question
from assessment.models import Campaign
from captioning.errors import UserError

LONGEST_TEXT = 20_000

DEFAULTS = {
    "language": "en",
    "direction": "ltr",
    "title": "Rate video captions",
    # Before the HIT
    "consent_title": "Before you begin",
    "consent": (
        "This is a research study of video captions. You will watch videos and say how well a "
        "caption describes each one.\n\n"
        "We store your ratings, when you gave them and how much of each video was played, under "
        "a random name. If an invitation or a platform sent you, your name or id there is kept "
        "apart from your ratings. Your IP address is not stored with any of this. Ratings may be "
        "published under the random name.\n\n"
        "Taking part is your choice. You can stop at any time by closing this page, and you can "
        "ask the researcher to erase your data."
    ),
    "agree": "I agree to take part",
    "decline": "No, thank you",
    "resume": "Continue what you began on this device",
    "revisit": "See the work done earlier on this device, and its codes",
    "instructions_title": "What to do",
    "instructions": (
        "Watch each video and read the caption that comes with it. Then mark on the slider how "
        "much you agree that the caption describes what happens in the video.\n\n"
        "Use any part of the slider. Judge each caption by itself: you may see a video more "
        "than once.\n\n"
        "You can change your last rating, but none before it."
    ),
    "sound_on": "The videos have sound. Please turn yours on.",
    "sound_off": "The videos play without sound.",
    "keys": "Arrow keys move the slider, faster with Shift. Space plays. Enter goes on.",
    "start": "Start",
    # Marking errors
    "marking": (
        "Before you use a slider, mark the words that are false of the video: click or tap a "
        "word, or drag along several. Do so again to make the error major, and once more to "
        "remove the mark.\n\n"
        "Read to the end, since an error can be anywhere. Mark only what is false, not what is "
        "missing or badly written. A text may have no errors."
    ),
    "minor": "Minor",
    "minor_means": "A detail is wrong, such as a colour or a number.",
    "major": "Major",
    "major_means": "It tells of a person, thing or event that is not in the video.",
    "marking_keys": (
        "In the text, arrow keys go from word to word, and choose several with Shift. Space then "
        "marks them, Delete removes a mark, and Enter goes to the sliders."
    ),
    "mark": "Mark the false words.",
    "mark_once": "Once:",
    "mark_twice": "Twice:",
    "mark_thrice": "Again: no mark",
    "marked": "{text}: {state}",
    # Practice
    "practice_progress": "Practice {number} of {total}",
    "check": "Check",
    "practice_fits": "This caption was written for this video.",
    "practice_unrelated": "This caption was written for a different video.",
    "practice_agreed": "Your rating matches that.",
    "practice_higher": "A caption that fits belongs towards “strongly agree”.",
    "practice_lower": "A caption that does not fit belongs towards “strongly disagree”.",
    "practice_towards": "For “{statement}”, it belongs towards “{end}”.",
    "practice_planted": "This text was written for this video, but false sentences were put in.",
    "practice_found": "You found: “{text}”",
    "practice_missed": "This was false: “{text}”",
    "practised_title": "That was the practice",
    "practised": "Now come {total} captions. These ratings count, and there is no feedback.",
    # An item
    "progress": "{number} of {total}",
    "video": "Video",
    "caption": "Caption",
    "empty_caption": "(The caption is empty.)",
    "statement": "The caption describes what happens in the video",
    "low": "Strongly disagree",
    "high": "Strongly agree",
    "not_rated": "Not rated yet",
    "next": "Next",
    "finish": "Finish",
    "back": "Change last rating",
    "changing": "You are changing your last rating.",
    "play": "Play",
    "pause": "Pause",
    "replay": "Replay",
    "enlarge": "Enlarge",
    "shrink": "Back to the caption",
    "loading": "Loading the video…",
    "watch_all": "Watch the video to its end.",
    "watch_more": "Keep watching the video.",
    "read_all": "Take the time to read all the text.",
    "choose": "Choose a point on the slider.",
    "video_failed": "This video would not play. Try again, or report it.",
    "video_slow": "This video is slow to load. Still trying.",
    "video_offline": "No connection. The video will load once it is back.",
    "retry": "Try again",
    "report": "Report video",
    "report_question": "Report this video as broken, and go on without rating it?",
    "report_watch": "This video seems to play. To report it, watch it first, as for a rating.",
    "report_wait": (
        "The page is still trying to play this video. If that fails, you can report it in "
        "{seconds} s."
    ),
    "report_soon": "A report takes as long as reading. You can make it in {seconds} s.",
    "report_offline": "The fault is in the connection, so there is nothing to report.",
    "report_limit": (
        "With this report, over half of the videos in this set are reported as broken, and such a "
        "set is not counted as done and earns no completion code. If videos do not play here, try "
        "another browser or device."
    ),
    "report_confirm": "Report and go on",
    "cancel": "Cancel",
    # The connection
    "offline": "No connection. Trying again; please keep this page open.",
    "server_trouble": "The study's server has a problem. Trying again; please keep this page open.",
    "gone": (
        "This set is no longer on record, so your ratings cannot be stored. Your data may have "
        "been erased, or the study deleted.\n\n"
        "If you did not expect this, keep this page open and tell the researcher."
    ),
    "caught_up_title": "This page has caught up",
    "rated_elsewhere": (
        "You had already rated that caption on another device or tab. That rating stands, and the "
        "one given here was not saved."
    ),
    "moved_on": "You went on with this set on another device or tab. Those ratings are saved.",
    "out_of_turn": (
        "This page was out of step with your saved ratings, so the last answer given here was not "
        "saved."
    ),
    "go_on": "Continue",
    "saving_title": "Saving your ratings",
    "saving": "Please keep this page open until they are all saved.",
    "needs_javascript": "This page needs JavaScript.",
    # The last page
    "finished_title": "Thank you",
    "finished": "You have finished, and all your ratings are recorded.",
    "code": "Your completion code",
    "codes": "Your codes",
    "earlier_codes": "Codes that you earned earlier: {codes}",
    "close": "Close",
    "enter_code": "Go back to the platform that sent you, and enter this code there.",
    "go_back": (
        "There is no completion code to enter. Go back to the platform that sent you, and return "
        "the task there or write to the researcher."
    ),
    "copy": "Copy",
    "copied": "Copied",
    "leave": "Return to the platform",
    "submit": "Submit your work",
    "unsent_title": "One step is left",
    "unsent": "Your ratings are recorded once you submit them.",
    "another": "Rate another set",
    "erasure": "To have your data erased, give the researcher this name: {name}",
    "unfinished": (
        "You had answered {number} of {total} captions, and those answers are stored. To ask "
        "about pay for them, give the researcher this name: {name}"
    ),
    "lapsed_title": "This set has gone to other people",
    "lapsed": "It was left idle for a while, and can no longer be finished.",
    "unearned_title": "This set earns no code",
    "unearned": (
        "Over half of its videos were reported as broken, so it holds too few ratings to use.\n\n"
        "If the videos did not play for you, tell the researcher, and give them this name: {name}"
    ),
    "erased_title": "You have already taken part",
    "erased": "Your data were erased afterwards, and this study cannot be done a second time.",
    "declined_title": "You are not taking part",
    "declined": "Thank you for your time.",
    "reconsider": "Read the consent form again",
    "paused_title": "This study is paused",
    "paused": "Please come back to this link later.",
    "closed_title": "This study has ended",
    "closed": "Thank you for your interest.",
    "busy_title": "All places are taken for now",
    "busy": "One may come free in a few minutes.",
    "done_title": "There is nothing more to rate",
    "done": "Thank you for your interest.",
    "previewed_title": "That was the preview",
    "previewed": "To take part, accept the task on the platform that sent you.",
    "tried_title": "That was the whole HIT",
    "tried": "Here an assessor gets a completion code, or the way back to their platform.",
    "bad_link_title": "This link does not work",
    "bad_link": "Check that it was copied whole, or open it again from where you found it.",
    "link_gone": "A link also stops working once your data are erased, or the study is deleted.",
    # Labels above the page
    "simulated": "Simulated campaign",
    "trial": "Trial: nothing is stored",
    "preview": "Preview: nothing is stored",
}

# What is said instead with several captions a screen. Progress is then counted in videos.
FOR_SEVERAL = {
    "instructions": (
        "Watch each video and read the captions that come with it. Under each caption, mark on "
        "its slider how much you agree that it describes what happens in the video.\n\n"
        "Use any part of the slider. Judge each caption against the video, not against the other "
        "captions: all of them may fit, or some, or none. Their order means nothing, and you may "
        "see a video more than once.\n\n"
        "You can change your ratings for the last video, but none before it."
    ),
    "keys": (
        "Arrow keys move a slider, faster with Shift. Space plays. Enter goes to the next unrated "
        "caption, and then on. Tab and Shift+Tab move between the sliders."
    ),
    "practised": (
        "Now come {total} videos with their captions. These ratings count, and there is no "
        "feedback."
    ),
    "back": "Change last ratings",
    "changing": "You are changing your ratings for the last video.",
    "shrink": "Back to the captions",
    "choose": "Rate every caption: {number} of {total} done.",
    "report_question": "Report this video as broken, and go on without rating any of its captions?",
    "report_limit": (
        "With this report, over half of the captions in this set go unrated, and such a set is "
        "not counted as done and earns no completion code. If videos do not play here, try "
        "another browser or device."
    ),
    "rated_elsewhere": (
        "You had already rated those captions on another device or tab. Those ratings stand, and "
        "the ones given here were not saved."
    ),
    "out_of_turn": (
        "This page was out of step with your saved ratings, so the answers given here for the "
        "last video were not saved."
    ),
    "unfinished": (
        "You had answered for {number} of {total} videos, and those answers are stored. To ask "
        "about pay for them, give the researcher this name: {name}"
    ),
    "unearned": (
        "Over half of its captions were on videos reported as broken, so it holds too few ratings "
        "to use.\n\n"
        "If the videos did not play for you, tell the researcher, and give them this name: {name}"
    ),
}

# With the researcher's own questions. One caption or several may come with a video.
FOR_QUESTIONS = {
    "instructions": (
        "Watch each video and read all the text that comes with it. Then answer with the sliders "
        "under each caption. Read what each slider asks, and the words at its two ends.\n\n"
        "Use any part of a slider, and answer each by itself: a caption can do well on one and "
        "badly on another. Judge each caption against the video alone. You may see a video more "
        "than once.\n\n"
        "You can change your ratings for the last video, but none before it."
    ),
    "keys": (
        "Arrow keys move a slider, faster with Shift. Space plays. Enter goes to the next "
        "untouched slider, and then on. Tab and Shift+Tab move between the sliders."
    ),
    "choose": "Set every slider: {number} of {total} done.",
    **{key: FOR_SEVERAL[key] for key in ("back", "changing")},
}

_PLACEHOLDER = re.compile(r"\{\w+\}")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")


def is_for_descriptions(campaign: Campaign) -> bool:
    """Other campaigns keep their consent text and pace, so that none changes while it runs."""
    return bool(campaign.long_text or campaign.questions or campaign.mark_errors)


def defaults_of(campaign: Campaign) -> dict[str, str]:
    defaults = DEFAULTS | FOR_SEVERAL if campaign.per_screen > 1 else DEFAULTS
    if campaign.questions:
        defaults = defaults | FOR_QUESTIONS
    if is_for_descriptions(campaign):
        defaults = defaults | {"consent": _fuller_consent(campaign.mark_errors)}
    return defaults


def _fuller_consent(marking: bool) -> str:
    return (
        "This is a research study of video captions. You will watch videos, read descriptions of "
        f"them{', mark the words that are false' * marking} and rate each description.\n\n"
        f"We store your ratings{' and marks' * marking}, when you gave them, how long each screen "
        "was shown and how much of each video was played, under a random name. If an invitation "
        "or a platform sent you, your name or id there is kept apart from your ratings. Your IP "
        f"address is not stored with any of this. Ratings{', marks' * marking} and times may be "
        "published under the random name.\n\n"
        "Taking part is your choice. You can stop at any time by closing this page, and you can "
        "ask the researcher to erase your data."
    )


def texts_of(campaign: Campaign) -> dict[str, str]:
    """All texts by key. A blank replacement leaves the default."""
    own = {key: _tidy(text) for key, text in campaign.texts.items()}
    return {key: own.get(key) or default for key, default in defaults_of(campaign).items()}


def wording_of(campaign: Campaign) -> dict[str, Any]:
    """The texts that say what a rating means."""
    texts = texts_of(campaign)
    usual = {key: texts[key] for key in ("statement", "low", "high")}
    asked = {"questions": campaign.questions} if campaign.questions else usual
    return {**asked, "instructions": instructions_of(campaign)}


def questions_in(wording: Mapping[str, Any]) -> list[Question]:
    if "questions" in wording:
        return [Question(**one) for one in wording["questions"]]
    return [replace(USUAL, **{key: wording[key] for key in ("statement", "low", "high")})]


def instructions_of(campaign: Campaign) -> str:
    texts = texts_of(campaign)
    if not campaign.mark_errors:
        return texts["instructions"]
    kinds = "\n".join(f"{texts[kind]}: {texts[f'{kind}_means']}" for kind in ("minor", "major"))
    return "\n\n".join([texts["instructions"], texts["marking"], kinds])


def questions_of(campaign: Campaign) -> list[Question]:
    """In the words that are shown. Those of the usual question are among the texts."""
    return questions_in(wording_of(campaign))


def consent_version(campaign: Campaign) -> str:
    return hashlib.sha256(texts_of(campaign)["consent"].encode()).hexdigest()[:16]


def check_texts(texts: object) -> None:
    if not isinstance(texts, Mapping):
        raise UserError('Texts are given by key, as in {"next": "Weiter"}.')
    for key, text in texts.items():
        if key not in DEFAULTS:
            near = get_close_matches(str(key), DEFAULTS, 1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise UserError(f"The rating page has no text named {key!r}.{hint}")
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise UserError(f"{key!r} must be text of at most {LONGEST_TEXT:,} characters.")
        if re.search("[\0\ud800-\udfff]", text):
            raise UserError(f"{key!r} holds a character that cannot be shown.")
        if text.strip():
            _check_wording(key, text.strip())


def _check_wording(key: str, text: str) -> None:
    if key == "language" and not _LANGUAGE_TAG.fullmatch(text):
        raise UserError(f"The language is a tag such as en, de or pt-BR, not {text!r}.")
    if key == "direction" and text not in ("ltr", "rtl"):
        raise UserError(f"The direction is ltr or rtl, not {text!r}.")
    known = _PLACEHOLDER.findall(DEFAULTS[key])
    if known and (unknown := set(_PLACEHOLDER.findall(text)) - set(known)):
        raise UserError(f"{key!r} can hold {' and '.join(known)}, but not {min(unknown)}.")


def _tidy(text: str) -> str:
    # A browser's form sends CRLF, which must not make a new version of the same consent.
    return "\n".join(text.strip().splitlines())
