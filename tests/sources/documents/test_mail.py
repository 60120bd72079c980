from datetime import datetime, timezone
from email.message import EmailMessage

import pytest

from .files import read, texts


def read_mail(tmp_path, data):
    (path := tmp_path / "a.eml").write_bytes(data)
    (message,) = read(path)
    return message


def test_encoded_headers_give_the_title_keys_and_searchable_names(tmp_path):
    message = read_mail(
        tmp_path,
        b"From: =?iso-8859-1?q?M=FCller=2C_J=F6rg?= <Joerg@Example.org>\r\n"
        b'To: ada@example.org,\r\n "Lee, Bo" <bo@example.org>\r\n'
        b"Subject: =?utf-8?b?w4lyYQ==?=\r\n =?utf-8?q?ble?= order\r\n"
        b"Date: Fri, 31 May 2024 11:30:00 +0200\r\n\r\nTen, please.\r\n",
    )
    assert message.title == "Érable order"
    assert message.keys == {
        "from": "joerg@example.org",
        "to": ["ada@example.org", "bo@example.org"],
        "date": datetime(2024, 5, 31, 9, 30, tzinfo=timezone.utc),
    }
    assert texts(message) == [
        "From: Müller, Jörg <Joerg@Example.org>",
        'To: ada@example.org, "Lee, Bo" <bo@example.org>',
        "Subject: Érable order",
        "Ten, please.",
    ]


@pytest.mark.parametrize(
    "rest",
    [
        b"charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nLe caf=E9 pr=\n=E9f=E9r=E9",
        b"charset=utf-8\nContent-Transfer-Encoding: base64\n\nTGUgY2Fmw6kgcHLDqWbDqXLDqQ==",
        "charset=us-ascii\n\nLe café préféré".encode(),
        "charset=unknown-8bit\n\nLe café préféré".encode(),
        "format=flowed; delsp=yes\n\nLe café pré \nféré".encode(),
        "\n\nLe café préféré\n-----BEGIN PGP SIGNATURE-----\n\niQEzBA\n-----END PGP SIGNATURE-----\n".encode(),
    ],
)
def test_a_body_is_decoded_however_it_was_sent(tmp_path, rest):
    assert texts(read_mail(tmp_path, b"Content-Type: text/plain; " + rest)) == ["Le café préféré"]


def test_html_is_read_once_and_attachments_by_name(tmp_path):
    inner, message = EmailMessage(), EmailMessage()
    inner["Subject"] = "Older"
    inner.set_content("<style>p {}</style><p>horn<b>beam</b></p>", subtype="html")
    message.set_content("See the HTML version.")
    message.add_alternative("<p>Oak &amp; elm</p>", subtype="html")
    message.add_attachment(bytes(range(256)), "application", "pdf", filename="Größe.pdf")
    message.add_attachment("A list of yews", filename="list.txt")
    message.add_attachment(inner)
    assert texts(read_mail(tmp_path, bytes(message))) == [
        *("Oak & elm", "Attachment: Größe.pdf", "Attachment: list.txt", "A list of yews"),
        *("Subject: Older", "hornbeam"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        *(b"Date: soon", b"Date: 31 Feb 2024 09:30 +0000", b"Date: 31 Dec 9999 23:30 -0900", b"To: <", b"To: a:;@["),
        *(b"Cc: =?nonsense?q?=FF?=", b"Cc: =?utf-8?b?A?=", b"Cc: \xff\xfe\xfd", b"Content-Type: multipart/mixed"),
        b"Cc: " + b"(" * 5000,
        b"Content-Type: text/plain; name*=nonsense''%FF; charset*=a%00''x",
    ],
    ids=lambda header: repr(header[:30]),
)
def test_a_bad_header_does_not_cost_the_message(tmp_path, header):
    message = read_mail(tmp_path, "Subject: Café préféré\n".encode() + header + b"\n\nOak")
    assert (message.title, texts(message)[-1], message.keys.get("date")) == ("Café préféré", "Oak", None)


def test_a_message_with_only_a_subject_is_read(tmp_path):
    assert read_mail(tmp_path, b"Subject: Oak\n\n").title == "Oak"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mailbox_gives_each_message_with_its_line(tmp_path, newline):
    (path := tmp_path / "a.mbox").write_text(
        "From ada@example.org Fri May 31 09:30:00 2024\nSubject: One\n\n>From here\n\nFrom there at 9:30 in 2024\n\n"
        "From - Fri May 31 09:31:00 2024\ndamaged\n\n"
        "From 17@xxx Fri May 31 09:32:00 +0000 2024\nSubject: Two\n\nElm\n",
        newline=newline,
    )
    assert [(each.title, each.keys, each.lines[0].number, texts(each)) for each in read(path)] == [
        ("One", {"message": 1}, 1, ["Subject: One", "From here", "From there at 9:30 in 2024"]),
        ("Two", {"message": 3}, 11, ["Subject: Two", "Elm"]),
    ]
