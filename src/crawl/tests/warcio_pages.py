"""Prints the pages of a WARC or WET file as JSON rows of record number, URL, whether it is HTML, and text."""

import gzip
import json
import re
import sys
from html.parser import HTMLParser

from warcio.archiveiterator import ArchiveIterator


class VisibleText(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "noscript", "iframe", "noembed", "template")
    text = ""

    def handle_data(self, data):
        if not self.cdata_elem:
            self.text += data.replace("\xad", "")


def decode(content_type, body, is_html):
    declared = re.search(rb"charset=([\w-]+)", content_type.encode())
    if is_html and not declared:
        declared = re.search(rb"""(?i)<meta[^>]+charset=["']?([\w-]+)""", body)
    charset = declared[1].decode().lower() if declared else "utf-8"
    return body.decode({"iso-8859-1": "cp1252", "utf-8": "utf-8-sig"}.get(charset, charset), "replace")


def pages(path):
    # warcio refuses a file that is gzipped whole.
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        for number, record in enumerate(ArchiveIterator(file), 1):
            http = record.http_headers
            content_type = ((http or record.rec_headers).get_header("Content-Type") or "").lower()
            is_html = "html" in content_type
            served = record.rec_type == "response" and http and http.get_statuscode().startswith("2")
            if (served or record.rec_type == "conversion") and (is_html or "text/plain" in content_type):
                text = decode(content_type, record.content_stream().read(), is_html)
                if is_html:
                    parser = VisibleText()
                    parser.feed(text)
                    parser.close()
                    text = parser.text
                yield number, record.rec_headers.get_header("WARC-Target-URI"), is_html, text


json.dump(list(pages(sys.argv[1])), sys.stdout)
