"""libtorrent as a peer, with every way of finding other peers switched off."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import libtorrent

from .connection import resolve
from .keys import HandshakeError
from .pieces import Content
from .torrents import content_folder, encode, info_of
from .wire import PIECE_BYTES

_START_SECONDS = 30
_FORCED, _DISABLED = 0, 2
_LEVELS = {"none": 3, "header-only": 1, "rc4": 2}


def settings(host: str, cipher: str) -> Any:
    """These must be given at construction: with its defaults a session contacts the internet."""
    policy = _DISABLED if cipher == "none" else _FORCED
    category = libtorrent.alert_category
    return {
        "listen_interfaces": f"[{host}]:0" if ":" in host else f"{host}:0",
        "outgoing_interfaces": host,
        "dht_bootstrap_nodes": "",
        "enable_dht": False,
        "enable_lsd": False,
        "enable_upnp": False,
        "enable_natpmp": False,
        "enable_ip_notifier": False,
        "enable_incoming_utp": False,
        "enable_outgoing_utp": False,
        "in_enc_policy": policy,
        "out_enc_policy": policy,
        "allowed_enc_level": _LEVELS[cipher],
        "prefer_rc4": cipher == "rc4",
        "allow_multiple_connections_per_ip": True,
        # Stay connected at the end, so that the cipher in use can be read back.
        "close_redundant_connections": False,
        "alert_queue_size": 100_000,
        "alert_mask": category.error | category.connect | category.piece_progress,
    }


class LibtorrentClient:
    """One session with one torrent."""

    def __init__(self, host: str, cipher: str, content: Content, folder: str, seed: bool) -> None:
        self._session = libtorrent.session(settings(resolve(host, 0).location[0], cipher))
        self._content = content
        self._folder = folder
        self._seed = seed
        self._unseen: Iterator[Any] = iter(())
        self._torrent = self._add_torrent()
        self.port: int = self._session.listen_port()
        self.info_hash: bytes = self._torrent.info_hash().to_bytes()

    def connect(self, host: str, port: int) -> None:
        # Left alone, libtorrent dials once a second, and the same peer once a minute. A new
        # torrent remembers no peers, and one that is resumed dials at once.
        self._session.remove_torrent(self._torrent)
        self._torrent = self._add_torrent()
        self._torrent.pause()
        self._torrent.connect_peer(resolve(host, port).location[:2])
        self._torrent.resume()

    def _add_torrent(self) -> Any:
        flags, states = libtorrent.torrent_flags, libtorrent.torrent_status
        parameters = libtorrent.add_torrent_params()
        parameters.ti = libtorrent.torrent_info(encode({b"info": info_of(self._content)}))
        parameters.save_path = self._folder
        parameters.flags &= ~(flags.auto_managed | flags.paused)
        parameters.have_pieces = [self._seed] * self._content.pieces
        torrent = self._session.add_torrent(parameters)
        ready = states.seeding if self._seed else states.downloading
        deadline = time.monotonic() + _START_SECONDS
        while torrent.status().state != ready or not self._session.listen_port():
            self._fetch_alerts()
            if time.monotonic() > deadline:
                raise HandshakeError(f"libtorrent did not start within {_START_SECONDS} s")
            time.sleep(0.001)
        return torrent

    def ciphers_in_use(self) -> list[str]:
        info = libtorrent.peer_info
        names = {info.rc4_encrypted: "rc4", info.plaintext_encrypted: "header-only"}
        return [
            next((name for flag, name in names.items() if peer.flags & flag), "none")
            for peer in self._torrent.get_peer_info()
        ]

    def wait_for_peer(self, timeout: float) -> None:
        self._wait_for(libtorrent.peer_connect_alert, timeout, "peer")

    def checked_pieces(self, timeout: float) -> Iterator[int]:
        """Yields the size of each piece once it has arrived and passed its hash check."""
        for _ in range(self._content.pieces):
            self._wait_for(libtorrent.piece_finished_alert, timeout, "piece")
            yield PIECE_BYTES

    def _wait_for(self, kind: type, timeout: float, what: str) -> None:
        deadline = time.monotonic() + timeout
        while True:
            for alert in self._unseen:
                if isinstance(alert, kind):
                    return
            if time.monotonic() > deadline:
                raise HandshakeError(f"libtorrent saw no {what} for {timeout:g} s")
            self._session.wait_for_alert(100)
            self._fetch_alerts()

    def close(self) -> None:
        del self._torrent, self._session  # the destructor stops its threads and closes its files

    def _fetch_alerts(self) -> None:
        alerts: list[Any] = self._session.pop_alerts()
        fatal = (
            libtorrent.file_error_alert,
            libtorrent.hash_failed_alert,
            libtorrent.listen_failed_alert,
        )
        for alert in alerts:
            if isinstance(alert, fatal):
                raise HandshakeError(f"libtorrent reports: {alert.message()}")
        self._unseen = iter(alerts)  # libtorrent has just freed the previous ones


@contextmanager
def running(host: str, cipher: str, content: Content, *, seed: bool) -> Iterator[LibtorrentClient]:
    with content_folder(content if seed else None) as folder:
        client = LibtorrentClient(host, cipher, content, folder, seed)
        try:
            yield client
        finally:
            client.close()
