from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.crowds.links import PANEL, add_panel, panel_link, panel_settings, remove_panel
from dacap.management.command import DacapCommand

URLS = {
    "finish_url": "where to send someone who has finished",
    "decline_url": "where to send someone who declines",
    "no_work_url": "where to send someone for whom there is no HIT",
}


class Command(DacapCommand):
    help = (
        "Print the link for a panel that passes an id and wants a code or redirect at the end. "
        "Running it again changes only the settings given, and keeps its link. An empty one, as in "
        '--code "", is cleared.'
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("campaign")
        add("--name", default=PANEL, help="to tell several panels apart")
        add("--id-parameter", metavar="NAME", help="in the link (default: id)")
        add("--code", help="one completion code for all (default: one for each HIT)")
        for name, text in URLS.items():
            flag = "--" + name.replace("_", "-")
            add(flag, metavar="URL", help=text + "; {id} and {code} are filled in")
        add("--remove", action="store_true", help="end the link of a panel that has sent nobody")

    def handle(self, **options: Any) -> None:
        campaign = find_campaign(options["campaign"])
        if options["remove"]:
            remove_panel(campaign, options["name"])
            self.stdout.write(f"Removed the panel {options['name']}.")
            return
        chosen = {name: options[name] for name in ("name", "id_parameter", "code", *URLS)}
        panel = add_panel(campaign, **chosen)
        self.stdout.write(panel_link(panel))
        self.note("Have the panel put each person's id at the end of this link.")
        self.note(*(f"{key}: {value}" for key, value in panel_settings(panel).items() if value))
