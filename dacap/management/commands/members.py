from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser
from django.urls import reverse

from assessment.crowds.links import public_url
from captioning.datasets.queries import find_dataset
from captioning.errors import UserError
from captioning.formats.files.spreadsheet import write_csv
from captioning.models import Dataset
from dacap.accounts import members
from dacap.accounts.models import Role
from dacap.management.campaign_options import action_adder, add_on_dataset
from dacap.management.command import DacapCommand, positive


class Command(DacapCommand):
    help = "Share a dataset with colleagues, as its viewers, editors or owners."

    def add_arguments(self, parser: CommandParser) -> None:
        action = action_adder(parser)
        on_dataset = partial(add_on_dataset, action)
        on_dataset("list", "print the members and the unused links as CSV")
        add = on_dataset("invite", "print a link by which one colleague joins").add_argument
        add("role", choices=Role.values)
        add("--note", default="", help="whom it is for, as a reminder")
        on_dataset("revoke", "end an unused link").add_argument("number", type=positive)
        add = on_dataset("set", "give a role to someone who has an account").add_argument
        add("account", metavar="ACCOUNT")
        add("role", choices=Role.values)
        on_dataset("remove", "take a member's role away").add_argument("account", metavar="ACCOUNT")

    def handle(self, **options: Any) -> None:
        dataset, action = find_dataset(options["dataset"]), options["action"]
        if action == "invite":
            _, secret = members.make_link(dataset, options["role"], options["note"])
            self.stdout.write(public_url(reverse("join", args=[secret])))
            self.note(f"It works once, within {members.LINK_DAYS} days, and is not shown again.")
            return
        if action == "revoke" and not dataset.join_links.filter(pk=options["number"]).delete()[0]:
            raise UserError(f"{dataset.name} has no unused link {options['number']}.")
        if action in ("set", "remove"):
            if not (user := User.objects.filter(username=options["account"]).first()):
                raise UserError(f"There is no account {options['account']!r}. Invite them instead.")
            members.set_role(dataset, user, options.get("role"))
            if user.is_superuser:
                self.note(f"{user} is an administrator, and so sees everything in any case.")
        self.list(dataset)

    def list(self, dataset: Dataset) -> None:
        rows = [(str(member), member.role, "", "") for member in members.members_of(dataset)]
        rows += [
            (link.note, link.role, str(link.pk), link.expires_at.isoformat(timespec="minutes"))
            for link in members.open_links().filter(dataset=dataset)
        ]
        self.stdout.write(write_csv(["name", "role", "link", "expires"], rows))
