"""An expert who speaks to the server as the highlighter does, with no browser to pay for."""

import asyncio
import json
import time
from contextlib import suppress
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets import WebSocketException
from websockets.asyncio.client import connect

_FIRST_PATIENCE = 2


class SocketExpert:
    """Marks word after word, and sends a mark again until a receipt names it."""

    def __init__(self, token):
        self.token, self.acknowledged, self.waits = token, 0, []
        self.is_waiting = False

    async def work(self, port, rng):
        """Until the server goes away."""
        try:
            async with connect(
                f"ws://127.0.0.1:{port}/_stcore/stream", open_timeout=None, ping_interval=None
            ) as socket:
                await socket.send(self._rerun().SerializeToString())
                component, shown = await self._drawn(socket)
                while True:
                    await self._mark(socket, component, shown)
                    await asyncio.sleep(rng.uniform(0, 1))
        except (WebSocketException, OSError):
            return

    def _rerun(self):
        message = BackMsg()
        message.rerun_script.page_name = "annotate"
        message.rerun_script.query_string = urlencode({"link": self.token})
        return message

    async def _drawn(self, socket):
        while True:
            element = ForwardMsg.FromString(await socket.recv()).delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if element.bidi_component.component_name == "rubric_lens_highlighter":
                return element.bidi_component.id, json.loads(element.bidi_component.json)

    async def _mark(self, socket, component, shown):
        change = {"id": str(self.acknowledged), "marks": [[shown["spans"][self.acknowledged], 2]]}
        sent = {"changes": [{"task": shown["task"], "change": change}]}
        state = (message := self._rerun()).rerun_script.widget_states.widgets.add()
        state.id = f"$$STREAMLIT_INTERNAL_KEY_{component}__events"
        state.json_trigger_value = json.dumps([{"event": "send", "value": sent}])
        message.rerun_script.widget_states.widgets.add(id=component, json_value="{}")
        began, self.is_waiting = time.perf_counter(), True
        patience = _FIRST_PATIENCE
        while change["id"] not in shown["settled"]:
            await socket.send(message.SerializeToString())
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    while change["id"] not in shown["settled"]:
                        _, shown = await self._drawn(socket)
                        assert not (shown["failed"] or shown["refused"]), shown
            patience *= 2
        self.acknowledged, self.is_waiting = self.acknowledged + 1, False
        self.waits.append(time.perf_counter() - began)
