"""The recruiter for each kind of crowd."""

from assessment.crowds.interface import Recruiter
from assessment.crowds.links import PANEL, Panel
from assessment.crowds.mturk.recruiter import MTurk
from assessment.crowds.mturk.sites import MTURK
from assessment.crowds.prolific.recruiter import PROLIFIC, Prolific
from assessment.models import Crowd

RECRUITERS: dict[str, type[Recruiter]] = {
    PANEL: Panel,
    PROLIFIC: Prolific,
    MTURK: MTurk,
}


def recruiter_for(crowd: Crowd) -> Recruiter:
    return RECRUITERS[crowd.kind](crowd)
