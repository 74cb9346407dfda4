//! The statements that list what is known, a page at a time.

use crate::model::{Confidence, Result, Scenario};
use crate::syntax::reader::TokenReader;
use crate::syntax::{
    AnswerOrder, HistorySearch, Lookup, ObjectSearch, Page, SheetOrder, SheetRows, SheetSearch, Since,
};

const SHEET_ROWS: &[(&str, SheetRows)] = &[
    ("open", SheetRows::Open),
    ("all", SheetRows::All),
    ("past", SheetRows::Past),
    ("changed", SheetRows::Changed),
    ("gone", SheetRows::Gone),
    ("contradicted", SheetRows::Contradicted),
    ("stale", SheetRows::Stale),
    ("unknown", SheetRows::Of(Confidence::Unknown)),
    ("guess", SheetRows::Of(Confidence::Guess)),
    ("plausible", SheetRows::Of(Confidence::Plausible)),
    ("sure", SheetRows::Of(Confidence::Sure)),
    ("judged", SheetRows::Of(Confidence::Judged)),
];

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

    pub(super) fn rule_listing(&mut self) -> Result<Lookup> {
        if !self.token.kind.is_name() {
            return Ok(Lookup::Rules);
        }
        self.outcome_for_concept().map(|(outcome, concept)| Lookup::RuleTable { outcome, concept })
    }

    pub(super) fn audit(&mut self) -> Result<Lookup> {
        if self.eat_before_name("in") {
            return self.expect_word("words").map(|()| Lookup::AuditInWords);
        }
        self.optional_thing().map(Lookup::Audit)
    }

    pub(super) fn history(&mut self) -> Result<HistorySearch> {
        let mut search = HistorySearch::default();
        self.options(&["like", "by", "about", "in", "to", "flipping", "effects", "top"], |reader, option| {
            match option {
                "like" => search.like = Some(reader.text()?),
                "by" => search.by = Some(reader.text()?),
                "about" => search.about = Some(reader.value()?),
                "in" => search.scenario = Some(Scenario(reader.label()?)),
                "to" => search.to = Some(reader.moment()?),
                "flipping" => search.flipping = true,
                "effects" => search.effects = true,
                _ => search.top = Some(reader.count()?),
            }
            Ok(())
        })?;
        Ok(search)
    }

    pub(super) fn sheet(&mut self) -> Result<Lookup> {
        let mut search = SheetSearch::new(self.outcome_for_concept()?);
        self.options(&["only", "giving", "like", "where", "since", "order", "skip", "top"], |reader, option| {
            match option {
                "only" => search.only = reader.choice(SHEET_ROWS)?,
                "giving" => search.giving = Some(reader.value()?),
                "like" => search.like = Some(reader.text()?),
                "where" => search.filter = reader.body()?,
                "since" if reader.eat_word("import") => search.since = Some(Since::Import),
                "since" => search.since = Some(Since::Moment(reader.moment()?)),
                "order" => (search.order, search.is_descending) = (reader.sheet_order()?, reader.is_descending()),
                _ => reader.page_option(option, &mut search.page)?,
            }
            Ok(())
        })?;
        Ok(Lookup::Sheet(Box::new(search)))
    }

    /// A column that is named `key` or `doubt` goes in quotes.
    fn sheet_order(&mut self) -> Result<SheetOrder> {
        self.expect_word("by")?;
        Ok(match () {
            () if self.eat_word("key") => SheetOrder::Key,
            () if self.eat_word("doubt") => SheetOrder::Doubt,
            () => SheetOrder::Column(self.outcome()?),
        })
    }

    fn is_descending(&mut self) -> bool {
        !self.eat_word("ascending") && self.eat_word("descending")
    }

    /// `[order by ?a descending, ?b] [top N]`
    pub(super) fn answer_order(&mut self) -> Result<AnswerOrder> {
        let key = |reader: &mut Self| Ok((reader.variable()?, reader.is_descending()));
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
