//! The statements that list what is known, a page at a time.

use crate::model::Result;
use crate::syntax::reader::TokenReader;
use crate::syntax::{Lookup, ObjectSearch, Page};

impl TokenReader<'_> {
    pub(super) fn objects(&mut self) -> Result<Lookup> {
        let mut search = ObjectSearch::default();
        self.options(&["in", "like", "within", "skip", "top"], |reader, option| {
            match option {
                "in" => search.concept = Some(reader.thing()?),
                "like" => search.like = Some(reader.text()?),
                "within" => search.within = Some(reader.text()?),
                _ => reader.page_option(option, &mut search.page)?,
            }
            Ok(())
        })?;
        Ok(Lookup::Objects(search))
    }

    pub(super) fn facts(&mut self) -> Result<Lookup> {
        let (name, mut page) = (self.value()?, Page::default());
        self.options(&["skip", "top"], |reader, option| reader.page_option(option, &mut page))?;
        Ok(Lookup::Facts(name, page))
    }

    pub(super) fn page_option(&mut self, option: &str, page: &mut Page) -> Result<()> {
        match option {
            "skip" => page.skip = self.count()?,
            _ => page.top = Some(self.count()?),
        }
        Ok(())
    }
}
