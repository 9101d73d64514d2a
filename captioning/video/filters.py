"""FFmpeg's picture filters, and the ones that turn HDR into ordinary video."""

from collections.abc import Iterable

import av
from av.filter import Graph

from captioning.video.probe import HLG, PQ

# A filter's name and its options.
Step = tuple[str, str | None]

# From a signal in register 0 to the light that a screen gives, in cd/m² (ITU-R BT.2100).
_LIGHT = {
    PQ: "st(0,pow(ld(0),1/78.84375));"
    "10000*pow(max(ld(0)-0.8359375,0)/(18.8515625-18.6875*ld(0)),1/0.1593017578125)",
    HLG: "1000*pow(if(lte(ld(0),0.5),ld(0)*ld(0)/3,"
    "(exp((ld(0)-0.55991073)/0.17883277)+0.28466892)/12),1.2)",
}
# The light of white paper in HDR (ITU-R BT.2408).
_WHITE = 203
# Light is kept up to half of white. The rest bends smoothly towards 1, so no highlight clips.
_ROLL_OFF = "if(lte(ld(1),0.5),ld(1),1-0.25/ld(1))"
_BT2020_TO_BT709 = (
    "rr=1.6605:rg=-0.5876:rb=-0.0728:gr=-0.1246:gg=1.1329:gb=-0.0083:"
    "br=-0.0182:bg=-0.1006:bb=1.1187"
)


def tone_mapping(transfer: int) -> list[Step]:
    """From HDR to BT.709 RGB. PyAV lacks zscale, which FFmpeg's own tonemap needs before it."""

    def each_channel(formula: str) -> Step:
        return "lutrgb", ":".join(f"{c}=st(0,val/maxval);maxval*({formula})" for c in "rgb")

    return [
        ("format", "gbrp16le"),
        each_channel(f"st(1,({_LIGHT[transfer]})/{_WHITE});{_ROLL_OFF}"),
        ("colorchannelmixer", _BT2020_TO_BT709),
        each_channel("pow(ld(0),1/2.4)"),
    ]


def picture_graph(frame: av.VideoFrame, steps: Iterable[Step]) -> Graph:
    """A graph that takes frames like this one through the steps."""
    graph = Graph()
    inlet = graph.add(
        "buffer",
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
        f":time_base={frame.time_base}"
        f":colorspace={int(frame.colorspace)}:range={int(frame.color_range)}",
    )
    graph.link_nodes(inlet, *(graph.add(*step) for step in steps), graph.add("buffersink"))
    graph.configure()
    return graph
