//! The statements that list what is known, a page at a time.

use crate::model::Result;
use crate::syntax::reader::TokenReader;
use crate::syntax::{AnswerOrder, Lookup, ObjectSearch, Page};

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

    /// `[order by ?a descending, ?b] [top N]`
    pub(super) fn answer_order(&mut self) -> Result<AnswerOrder> {
        let key = |reader: &mut Self| {
            let variable = reader.variable()?;
            Ok((variable, !reader.eat_word("ascending") && reader.eat_word("descending")))
        };
        let by = self.after("order", |reader| reader.expect_word("by").and_then(|()| reader.list(key)))?;
        Ok(AnswerOrder { by: by.unwrap_or_default(), top: self.after("top", TokenReader::count)? })
    }

    pub(super) fn page_option(&mut self, option: &str, page: &mut Page) -> Result<()> {
        match option {
            "skip" => page.skip = self.count()?,
            _ => page.top = Some(self.count()?),
        }
        Ok(())
    }
}
