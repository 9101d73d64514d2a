"""Django's admin manages researchers' accounts, and nothing else."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from rest_framework.authtoken.admin import TokenAdmin  # noqa: F401  (importing registers it)
from rest_framework.authtoken.models import TokenProxy

admin.site.site_header = admin.site.site_title = "dacap accounts"
admin.site.index_title = "Roles in a dataset are given on its Members tab"
# A token is shown once, to its owner. Groups and permissions would promise limits that do not hold.
admin.site.unregister([User, Group, TokenProxy])


@admin.register(User)
class ResearcherAdmin(UserAdmin):  # type: ignore[type-arg]
    fieldsets = (
        (None, {"fields": ("username", "password", "email")}),
        (
            "Access",
            {
                "description": "A superuser is an administrator, who sees and can change "
                "everything. To manage accounts takes staff status too.",
                "fields": ("is_active", "is_staff", "is_superuser"),
            },
        ),
    )
    list_display = ("username", "email", "is_active", "is_superuser", "last_login")
    list_filter = ("is_active",)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List only the accounts. Django would name a token that goes with one by its key."""
        _, *rest = super().get_deleted_objects(objs, request)
        return [str(account) for account in objs], *rest
