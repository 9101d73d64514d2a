"""A dataset's members and links, and the page at which a colleague joins."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from assessment.crowds.links import public_url
from captioning.errors import UserError
from captioning.models import Dataset
from dacap.accounts import members as sharing
from dacap.accounts.access import role_in
from dacap.accounts.models import Role
from dacap.pages.forms import ActionForm, name_field, page

NEW_LINK = "new_link"
ROLES = {
    Role.VIEWER: "A viewer sees the videos, references, captions and results",
    Role.EDITOR: "An editor also adds and deletes data, runs jobs and keeps teams",
    Role.OWNER: "An owner also spends money, sees who assessors are, and shares the dataset",
}


class Invite(ActionForm[Dataset]):
    do, button = "invite", "Make a link"
    role = forms.ChoiceField(choices=ROLES, initial=Role.VIEWER, widget=forms.RadioSelect)
    note = name_field("Whom it is for", "Optional, as a reminder.", required=False)

    def perform(self) -> HttpResponse:
        _, secret = sharing.make_link(self.subject, by=self.request.user, **self.given())
        # Were the link the answer to this form, reloading it would make another.
        self.request.session[f"{NEW_LINK}{self.subject.pk}"] = secret
        return redirect(self.request.path)


class Revoke(ActionForm[Dataset]):
    do = "revoke"
    link = forms.IntegerField()

    def perform(self) -> HttpResponse:
        self.subject.join_links.filter(pk=self.cleaned_data["link"]).delete()
        return self.done("The link no longer works.")


class ChangeRole(ActionForm[Dataset]):
    do = "role"
    member = forms.IntegerField()
    role = forms.ChoiceField(choices=Role.choices, required=False)

    def perform(self) -> HttpResponse:
        user = get_object_or_404(self.subject.members, pk=self.cleaned_data["member"]).user
        role = self.cleaned_data["role"] or None
        sharing.set_role(self.subject, user, role, self.request.user)
        said = f"{user} is {Role(role).with_article if role else 'no longer a member'}."
        return self.done(said, "" if role_in(self.request.user, self.subject.pk) else "home")


class Leave(ActionForm[Dataset]):
    do, button = "leave", "Leave this dataset"

    def perform(self) -> HttpResponse:
        user = get_object_or_404(self.subject.members, user=self.request.user.pk).user
        sharing.set_role(self.subject, user, None, user)
        return self.done(f"You have left {self.subject.name}.", "home")


@never_cache
def members(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    secret = request.session.pop(f"{NEW_LINK}{pk}", None)
    context = {
        "dataset": dataset,
        "members": sharing.members_of(dataset),
        "is_member": dataset.members.filter(user=request.user.pk).exists(),
        "links": sharing.open_links().filter(dataset=dataset),
        "new_link": secret
        and public_url(reverse("join", args=[secret]), request.build_absolute_uri("/")),
        "roles": Role.choices,
        "days": sharing.LINK_DAYS,
    }
    offered = (form(request, dataset) for form in (Invite, Revoke, ChangeRole, Leave))
    return page(request, "datasets/members.html", context, *offered)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening it uses nothing up, since mail programs open links too."""
    if not (link := sharing.find_link(token)):
        return render(request, "registration/spent.html", status=404)
    sent, known = request.method == "POST", request.user.is_authenticated
    form = UserCreationForm(request.POST if sent else None, label_suffix="")  # type: ignore[var-annotated]
    if sent and (known or form.is_valid()):
        try:
            with transaction.atomic():
                user = request.user if known else form.save()
                sharing.join(link, user)
        except UserError:
            return render(request, "registration/spent.html", status=404)
        if not known:
            login(request, user)  # type: ignore[arg-type]
        return redirect("dataset", link.dataset_id)
    context = {"link": link, "form": form, "role": Role(link.role), "says": ROLES[Role(link.role)]}
    return render(request, "registration/join.html", context, status=400 if sent else 200)
