"""Signing researchers in. There is no default password: a one-use link opens the first account."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from captioning.errors import UserError

FIRST_NAME = "researcher"
LINK_MINUTES = 30
SALT = "dacap.signin"
CAME_BY_LINK = "came_by_link"


def sign_in_link(name: str | None, base: str, to: str = "/") -> str:
    """A link that signs this researcher in once and leads to the path `to`.

    A new name gets an administrator's account with no password. No name means the oldest
    administrator.
    """
    user = _researcher(name)
    last = user.last_login and user.last_login.isoformat()
    token = signing.dumps([user.pk, last, to], salt=SALT)
    # Asking the project's own routes would import every page.
    route = reverse("login-link", urlconf=__name__)
    return f"{base.rstrip('/')}{route}?{urlencode({'key': token})}"


def _researcher(name: str | None) -> User:
    active = User.objects.filter(is_active=True).order_by("-is_superuser", "pk")
    if name is None and (oldest := active.first()):
        return oldest
    name = User.normalize_username(FIRST_NAME if name is None else name)
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise UserError("A researcher's name has 1 to 150 letters, digits or @.+-_") from None
    rights = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    user, _ = User.objects.get_or_create(username=name, defaults=rights)
    if not user.is_active:
        raise UserError(f"The account {name!r} is switched off. Use another name.")
    return user


def anyone_has_password() -> bool:
    """Of the administrators: a colleague's password does not let the server's keeper in."""
    active = User.objects.filter(is_active=True, is_superuser=True)
    return active.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


@login_not_required
@never_cache
@require_GET
def follow_link(request: HttpRequest) -> HttpResponse:
    try:
        key = request.GET.get("key", "")
        pk, last, to = signing.loads(key, salt=SALT, max_age=timedelta(minutes=LINK_MINUTES))
    except signing.BadSignature:
        return _spent(request, "/")
    account = User.objects.filter(pk=pk, is_active=True)
    # Signing in moves last_login on, so of two uses at once only one finds the row.
    unused = account.filter(last_login=last and datetime.fromisoformat(last))
    if not unused.update(last_login=timezone.now()):
        return _spent(request, to)
    login(request, account.get())
    request.session[CAME_BY_LINK] = True
    return HttpResponseRedirect(to)


def _spent(request: HttpRequest, to: str) -> HttpResponse:
    if request.user.is_authenticated:
        return HttpResponseRedirect(to)
    messages.error(request, "That link is used up or too old. `dacap login` prints a new one.")
    return redirect("login")


class PasswordView(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    """Whoever came by a link has no old password to give, or has forgotten it."""

    template_name = "registration/password.html"
    success_url = "/"
    success_message = "Your password is set."

    def get_form_class(self) -> Any:
        known = self.request.user.has_usable_password()  # type: ignore[union-attr]
        by_link = self.request.session.get(CAME_BY_LINK)
        return PasswordChangeForm if known and not by_link else SetPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        self.request.session.pop(CAME_BY_LINK, None)
        return super().form_valid(form)


urlpatterns = [
    path("login/", views.LoginView.as_view(), name="login"),
    path("login/link/", follow_link, name="login-link"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", PasswordView.as_view(), name="password"),
]
