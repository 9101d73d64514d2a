from assessment.campaigns.administration import close_campaign
from assessment.crowds.prolific.recruiter import prolific_crowd
from assessment.models import Assessor
from tests.assessment.crowds.prolific.stand_in import participant
from tests.fixtures import careless_score

COMPLETE = "https://app.prolific.com/submissions/complete?cc="


def test_each_way_out_has_its_own_code_and_failing_the_controls_changes_none(campaign):
    codes = prolific_crowd(campaign).settings["codes"]
    assert len(set(codes.values())) == 3
    done = {"code": codes["finished"], "url": COMPLETE + codes["finished"], "form": None}
    assert participant(campaign, "careful").agree().finish().state["exit"] == done
    assert participant(campaign, "careless").agree().finish(careless_score).state["exit"] == done
    assert participant(campaign, "careful").state["exit"] == done

    declined = participant(campaign, "wary").agree(False).state["exit"]
    assert declined == {"code": "", "url": COMPLETE + codes["declined"], "form": None}
    close_campaign(campaign)
    assert participant(campaign, "late").state["exit"]["url"] == COMPLETE + codes["no work"]


def test_the_finishing_code_is_not_sent_before_the_end(campaign):
    visitor = participant(campaign, "early").agree()
    code = prolific_crowd(campaign).settings["codes"]["finished"]
    assert code not in visitor.response.text + str(visitor.state)


def test_the_printed_link_stays_the_same_and_admits_nobody_unfilled(campaign, dacap, client):
    printed = dacap("prolific", "link", "study")
    assert dacap("prolific", "link", "study") == printed
    link = printed.splitlines()[0].removeprefix("Study link: http://127.0.0.1:8000")
    assert link == (
        f"/p/{prolific_crowd(campaign).token}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert client.get(link).status_code == 400
    assert not Assessor.objects.exists()
