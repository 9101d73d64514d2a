from assessment.collection.practice import practice_items


def test_practice_has_true_and_unrelated_captions_and_no_item_of_the_hit(make_campaign):
    for hit in make_campaign(videos=6, hit_size=24).hits.all():
        items = practice_items(hit)
        assert [item.fits for item in items] == [True, False, True]
        for item in items:
            assert (item.caption in item.clip.references) == item.fits
            assert not hit.items.filter(clip=item.clip, caption=item.caption).exists()


def test_it_prefers_videos_that_the_hit_does_not_show(make_campaign):
    hit = make_campaign(videos=30, hit_size=24).hits.first()
    assert [hit.items.filter(clip=item.clip).count() for item in practice_items(hit)] == [0, 0, 0]


def test_a_stray_reference_is_not_taught_as_true(make_campaign):
    campaign = make_campaign()
    campaign.clips.update(references=["no sound here", "a dog runs", "a brown dog runs"])
    assert practice_items(campaign.hits.get())[0].caption == "a dog runs"


def test_an_anchor_stands_in_for_references(make_campaign):
    items = practice_items(make_campaign(videos=30, hit_size=24, anchor="good").hits.first())
    assert [item.caption == item.clip.captions["good"] for item in items] == [True, False, True]
