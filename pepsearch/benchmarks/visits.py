"""A visit to the Search page without a browser, which is what makes hundreds of them affordable."""

import json
import logging
import socket

from PIL import Image
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from pepsearch.benchmarks.server import Server
from pepsearch.errors import PepSearchError
from pepsearch.photos.photo import data_url

logging.getLogger("websockets.client").disabled = True  # It would report the links that are cut on purpose.


def abandon_visit(server: Server, crop: Image.Image) -> None:
    """Open the page, search one crop, and vanish with no goodbye."""
    with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None, max_size=None) as link:
        run = BackMsg()
        run.rerun_script.SetInParent()
        picker = next(id for id in _components(link, run) if id.endswith("picker"))
        state = {"query": {"token": "photo:box", "crops": [data_url(crop, "JPEG")]}}
        run.rerun_script.widget_states.widgets.add(id=picker, json_value=json.dumps(state))
        if not any(id.endswith("results") for id in _components(link, run)):
            raise PepSearchError("A visit got no results.")
        link.socket.shutdown(socket.SHUT_RDWR)


def _components(link: ClientConnection, run: BackMsg) -> list[str]:
    """Run the page, and return the ids of the components that it drew."""
    link.send(run.SerializeToString())
    ids = []
    while not (message := ForwardMsg.FromString(link.recv(60, decode=False))).HasField("script_finished"):
        ids.append(message.delta.new_element.bidi_component.id)
    return ids
