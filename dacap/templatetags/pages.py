"""Small pieces that the researchers' pages share."""

from django import template
from django.http import HttpRequest, QueryDict
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from assessment.crowds.links import public_url
from assessment.results.reports.tables import BLANK, signed
from captioning.datasets.media import video_url
from captioning.errors import count, without_flags
from captioning.metrics.analysis.tables import shown
from captioning.models import Job, Video
from dacap.accounts.guard import why_refused

JOB_TITLES = {
    "videos": "Add videos",
    "extract": "Extract features",
    "prune": "Prune references",
    "prompt": "Prompt a model",
    "metrics": "Compute metrics",
    "campaign-layout": "Build a campaign's HITs",
    "campaign-metrics": "Compute a campaign's metrics",
}

register = template.Library()
register.filter("counted", count)
register.filter(without_flags)


@register.filter
def z(value: float | None) -> str:
    return BLANK if value is None else signed(value)


@register.filter
def percent(share: float | None) -> str:
    return BLANK if share is None else f"{share:.0%}"


@register.filter
def p_value(p: float | None) -> str:
    return BLANK if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


@register.filter
def score_on(value: float | None, metric: str) -> str:
    return shown(metric, value, BLANK)


@register.filter
def metric_title(metric: str | None) -> str | None:
    return "Length" if metric == "length" else metric


@register.filter
def job_title(job: Job) -> str:
    title = JOB_TITLES.get(job.kind, job.kind.replace("-", " ").capitalize())
    if job.kind == "caption":
        return f"Caption with {job.arguments['captioner']}"
    return f"{title} {job.arguments['name']}" if job.kind == "train" else title


@register.filter
def address(video: Video) -> str:
    return video_url(video.file, video.url)


@register.filter
def may(request: HttpRequest, route: str) -> bool:
    """Whether the researcher may open that page of this dataset or, with `?do=…`, post that."""
    route, _, query = route.partition("?")
    return not why_refused(request, route, QueryDict(query))


@register.simple_tag(takes_context=True)
def may_post(context: RequestContext, route: str, job: Job) -> bool:
    """For a list of jobs, which may span datasets."""
    return not why_refused(context.request, route, {"do": route}, job)


@register.simple_tag(takes_context=True)
def public_link(context: RequestContext, route: str, secret: str) -> str:
    """For someone else, who may not reach the server by the address that the researcher uses."""
    return public_url(reverse(route, args=[secret]), context.request.build_absolute_uri("/"))


@register.simple_tag(takes_context=True)
def href(context: RequestContext, route: str, *keys: int | str, end: str = "") -> str:
    """A link's attribute, or none where the page would be refused, which leaves plain words."""
    if not may(context.request, route):
        return ""
    return format_html('href="{}{}"', reverse(route, args=keys), end)


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, label: str, route: str, *keys: int, exact: bool = False) -> str:
    """A link that is marked on its own page and, unless `exact`, on those beneath it."""
    if not may(context.request, route):
        return ""
    url, path = reverse(route, args=keys), context.request.path
    here = path == url or (not exact and path.startswith(url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, str(here).lower(), label)


@register.simple_block_tag
def scrolling(content: SafeString, label: str) -> str:
    """A frame that scrolls sideways, by keyboard too, where the screen is too narrow."""
    frame = '<div class="scrolls" role="group" aria-label="{}" tabindex="0">{}</div>'
    return format_html(frame, label, content)
