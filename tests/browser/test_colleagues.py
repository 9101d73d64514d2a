from playwright.sync_api import expect


def test_a_colleague_joins_by_link_is_promoted_and_is_removed(
    researcher_page, new_page, make_campaign
):
    page, colleague = researcher_page, new_page()
    page.goto(f"/datasets/{make_campaign().dataset_id}/")
    page.get_by_role("link", name="Members").click()
    page.get_by_role("button", name="Make a link").click()
    colleague.goto(page.locator(".copyable code").inner_text())
    colleague.get_by_label("Username").fill("colleague")
    for label in ("Password", "Password confirmation"):
        colleague.get_by_label(label, exact=True).fill("seven plain words")
    colleague.get_by_role("button", name="Make an account and join").click()
    expect(colleague.get_by_role("heading", name="study-clips")).to_be_visible()
    expect(colleague.get_by_role("link", name="Add files")).to_have_count(0)

    page.reload()
    page.get_by_role("button", name="Make editor: colleague").click()
    expect(page.get_by_text("colleague is an editor.")).to_be_visible()
    colleague.reload()
    expect(colleague.get_by_role("link", name="Add files")).to_be_visible()

    page.get_by_role("button", name="Remove colleague").click()
    expect(page.get_by_text("colleague is no longer a member.")).to_be_visible()
    colleague.reload()
    expect(colleague.get_by_role("heading", name="There is no such page")).to_be_visible()
