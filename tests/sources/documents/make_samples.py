"""Saves the files in `samples/` with LibreOffice: python -m tests.sources.documents.make_samples"""

import subprocess
import tempfile
from pathlib import Path

from .files import SAMPLES, flat_document

LETTER = """<office:text>
<text:tracked-changes>
 <text:changed-region text:id="gone"><text:deletion>{change}<text:p>larch</text:p></text:deletion></text:changed-region>
 <text:changed-region text:id="new"><text:insertion>{change}</text:insertion></text:changed-region>
</text:tracked-changes>
<text:h text:style-name="Heading_20_1" text:outline-level="1">Hedges</text:h>
<text:p>Plant <text:change text:change-id="gone"/><text:change-start text:change-id="new"/>hazel<text:change-end
 text:change-id="new"/> in a horn<text:span text:style-name="Bold">beam</text:span><text:note text:note-class="footnote"
 ><text:note-citation>1</text:note-citation><text:note-body><text:p>Also called ironwood.</text:p></text:note-body
 ></text:note> hedge.</text:p>
<text:p>Mind<draw:frame text:anchor-type="char" svg:width="5cm" svg:height="2cm" svg:x="9cm"><draw:text-box
 ><text:p>Boxed yew</text:p></draw:text-box></draw:frame>ful<text:tab/>of the café<office:annotation
 ><dc:creator>Ada</dc:creator><text:p>Ask about rowan.</text:p></office:annotation>.</text:p>
<table:table><table:table-column table:number-columns-repeated="2"/><table:table-row>
 <table:table-cell><text:p>Oak</text:p></table:table-cell><table:table-cell><text:p>Quercus</text:p></table:table-cell>
</table:table-row></table:table>
</office:text>""".format(
    change="<office:change-info><dc:creator>Ada</dc:creator><dc:date>2024-05-31T09:30:00</dc:date></office:change-info>"
)
LETTER_STYLES = """<office:styles>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"/>
<style:style style:name="Bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
</office:styles><office:automatic-styles><style:page-layout style:name="A4"/></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
<style:header><text:p>Nursery letterhead</text:p></style:header></style:master-page></office:master-styles>"""

FRAME = """<draw:frame presentation:class="{}" presentation:style-name="plain" svg:width="9cm" svg:height="2cm">
<draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"""
TALK = f"""<office:presentation>
<draw:page>{FRAME.format("title", "Coppicing")}{FRAME.format("outline", "Cut in winter")}
<presentation:notes>{FRAME.format("notes", "Mention the billhook")}</presentation:notes></draw:page>
<draw:page/><draw:page>{FRAME.format("title", "Pollards")}</draw:page>
</office:presentation>"""
TALK_STYLES = """<office:automatic-styles><style:style style:name="plain" style:family="presentation"/>
</office:automatic-styles>"""

STOCK = """<office:spreadsheet><table:table table:name="Saplings"><table:table-row>
<table:table-cell office:value-type="string"><text:p>Érable</text:p></table:table-cell>
<table:table-cell/>
<table:table-cell office:value-type="float" office:value="4006381333931"/>
<table:table-cell table:formula="of:=0.1+0.2"/>
<table:table-cell table:style-name="day" office:value-type="date" office:date-value="2024-05-31"/>
<table:table-cell table:style-name="day" office:value-type="date" office:date-value="2024-05-31T09:30:00"/>
<table:table-cell office:value-type="float" office:value="0"/>
</table:table-row></table:table><table:table table:name="Blank"/><table:table table:name="Tools"><table:table-row>
<table:table-cell office:value-type="string"><text:p>Spade</text:p></table:table-cell>
</table:table-row></table:table></office:spreadsheet>"""
STOCK_STYLES = """<office:automatic-styles><number:date-style style:name="dmy"><number:day/><number:text>/</number:text>
<number:month/><number:text>/</number:text><number:year/></number:date-style>
<style:style style:name="day" style:family="table-cell" style:data-style-name="dmy"/></office:automatic-styles>"""

PASSWORD = '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"acorn"}}'
SOURCES = {
    "letter.fodt": (flat_document("text", LETTER, LETTER_STYLES), ["docx", "odt"]),
    "talk.fodp": (flat_document("presentation", TALK, TALK_STYLES), ["pptx", "odp"]),
    "stock.fods": (flat_document("spreadsheet", STOCK, STOCK_STYLES), ["xlsx", "xls", "ods"]),
    "locked.fodt": (flat_document("text", "<office:text/>"), [f"pdf:writer_pdf_Export:{PASSWORD}"]),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (xml, kinds) in SOURCES.items():
            (source := Path(scratch, name)).write_text(xml, encoding="utf-8")
            for kind in kinds:
                subprocess.run(["soffice", "--headless", "--convert-to", kind, "--outdir", SAMPLES, source], check=True)
