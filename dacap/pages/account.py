from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from rest_framework.authtoken.models import Token

from dacap.accounts.tokens import renew_token, revoke_token
from dacap.pages.forms import ActionForm, page

NEW_TOKEN = "new_token"


class Renew(ActionForm[User]):
    do, button = "renew", "Make a new token"

    def perform(self) -> HttpResponse:
        # Were the token the answer to this form, reloading it would send the form again.
        self.request.session[NEW_TOKEN] = renew_token(self.subject)
        return redirect("account")


class Revoke(ActionForm[User]):
    do, button = "revoke", "Revoke the token"

    def perform(self) -> HttpResponse:
        revoke_token(self.subject)
        return self.done("The token no longer works.")


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    researcher = cast(User, request.user)
    token = Token.objects.filter(user=researcher).first()
    context = {"token_made": token and token.created, "key": request.session.pop(NEW_TOKEN, None)}
    offered = Renew(request, researcher), Revoke(request, researcher)
    return page(request, "account.html", context, *offered)
