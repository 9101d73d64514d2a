"""The assessor's pages. They set no cookie, and opening one claims no HIT."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from assessment.collection.admission import OPEN_LINK, Erased
from assessment.collection.content import hit_content, page_content
from assessment.collection.texts import DEFAULTS, texts_of
from assessment.crowds.kinds import recruiter_for
from assessment.crowds.visits import receive
from assessment.models import Campaign, Crowd
from assessment.site.people import find_person, newcomer_path, visit_path
from assessment.site.stages import Stage, state_of
from captioning.errors import UserError

View = Callable[..., HttpResponse]


def _public(view: View) -> View:
    return login_not_required(xframe_options_exempt(never_cache(require_safe(view))))


@_public
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    campaign = Campaign.objects.filter(token=token).first()
    return HttpResponseRedirect(newcomer_path(campaign)) if campaign else _bad_link()


@_public
def crowd_link(request: HttpRequest, token: str) -> HttpResponse:
    crowd = Crowd.objects.filter(token=token).select_related("campaign").first()
    if crowd is None:
        return _bad_link()
    recruiter = recruiter_for(crowd)
    try:
        if arrival := recruiter.arrival(request.GET.dict()):
            return HttpResponseRedirect(visit_path(receive(crowd, arrival)))
    except Erased:
        return _plain_page(texts_of(crowd.campaign), 410, "erased", "go_back")
    except UserError as error:
        return _plain_page(texts_of(crowd.campaign), 400, "bad_link", cause=str(error))
    # Anyone can preview, so it shows the practice and none of the HIT.
    hit: dict[str, Any] = hit_content(crowd.campaign.hits.earliest("number")) | {"items": []}
    state = {"stage": Stage.RATING, "hit": hit}
    return _page(crowd.campaign, recruiter.frame_ancestors, mode="preview", state=state)


@_public
def personal_link(request: HttpRequest, token: str) -> HttpResponse:
    person = find_person(token, request.GET.dict())
    if person is None:
        return _bad_link("link_gone")
    assessor, visit = person.assessor, person.visit
    return _page(
        assessor.campaign,
        recruiter_for(visit.crowd).frame_ancestors if visit else (),
        mode="live",
        state=state_of(person),
        platform=visit is not None,
        api=reverse("rating-state", args=[token]),
        open_link=assessor.campaign.token if assessor.source == OPEN_LINK else None,
    )


@never_cache
@require_safe
def try_it(request: HttpRequest, pk: int) -> HttpResponse:
    """For a researcher: the real page with the first HIT, storing nothing."""
    campaign = get_object_or_404(Campaign, pk=pk)
    state = {"stage": Stage.CONSENT, "hit": hit_content(campaign.hits.earliest("number"))}
    return _page(campaign, mode="trial", state=state)


def _page(campaign: Campaign, frame_ancestors: Sequence[str] = (), **given: Any) -> HttpResponse:
    page = page_content(campaign) | given
    html = render_to_string("rating/page.html", {"page": page, "texts": page["texts"]})
    response = HttpResponse(html)
    # The middleware that writes the content security policy reads this.
    response.frame_ancestors = frame_ancestors  # type: ignore[attr-defined]
    return response


def _bad_link(*more: str) -> HttpResponse:
    return _plain_page(DEFAULTS, 404, "bad_link", *more)


def _plain_page(texts: Mapping[str, str], status: int, *keys: str, cause: str = "") -> HttpResponse:
    """These texts, under the title of the first."""
    context = {
        "texts": texts,
        "title": texts[f"{keys[0]}_title"],
        "paragraphs": [texts[key] for key in keys],
        "cause": cause,
    }
    return HttpResponse(render_to_string("rating/plain.html", context), status=status)
