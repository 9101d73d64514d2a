from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.authtoken.models import Token


@transaction.atomic
def renew_token(researcher: User) -> str:
    """A new API token, which ends the one before."""
    revoke_token(researcher)
    return Token.objects.create(user=researcher).key


def revoke_token(researcher: User) -> None:
    Token.objects.filter(user=researcher).delete()
