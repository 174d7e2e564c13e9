//! XML, through `roxmltree`.

use roxmltree::{Document, ParsingOptions};

use crate::Result;

/// Old files of Tiled's have a document type. Entities could make a small file enormous.
pub(crate) fn parse(text: &str) -> Result<Document<'_>> {
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..Default::default() };
    Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| super::unreadable("the XML is damaged or cut off", error))
}
