"""Workers who come by an ExternalQuestion, which frames the rating page."""

from collections.abc import Mapping

from assessment.crowds.interface import Arrival, Exit, Outcome, Recruiter
from assessment.crowds.links import id_in
from assessment.crowds.mturk.sites import FRAME_ORIGINS, PREVIEW_ID, SUBMIT_ORIGINS, SUBMIT_PATH
from assessment.models import Crowd, Visit
from captioning.errors import UserError


class MTurk(Recruiter):
    def __init__(self, crowd: Crowd) -> None:
        super().__init__(crowd)
        # Those of a compatible service at another endpoint.
        own = crowd.settings.get("worker_sites", [])
        self.frame_ancestors = (*FRAME_ORIGINS, *own)
        self.submit_origins = (*SUBMIT_ORIGINS, *own)

    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        if query.get("assignmentId") == PREVIEW_ID:
            return None
        assignment, worker = id_in(query, "assignmentId"), id_in(query, "workerId")
        origin = query.get("turkSubmitTo", "").removesuffix("/")
        if origin not in self.submit_origins:
            raise UserError("The link's turkSubmitTo parameter is not one of MTurk's addresses.")
        return Arrival(worker, assignment, {"origin": origin})

    def exit(self, visit: Visit, outcome: Outcome) -> Exit:
        if not visit.assignment:
            # To submit would ask for pay. The worker returns the HIT with MTurk's own button.
            return Exit()
        # MTurk refuses a form that holds nothing but the id.
        form = {"assignmentId": visit.reference, "code": visit.assignment.code}
        return Exit(url=visit.details["origin"] + SUBMIT_PATH, form=form)
