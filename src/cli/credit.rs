//! The options that say who publishes a release.

use abag::{
    base::{Date, parse_date},
    release::Credit,
};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Citation")]
pub struct CreditArgs {
    /// An author, as "Family, Given" or a group's name; repeat it for each
    #[arg(long, value_name = "NAME")]
    author: Vec<String>,
    /// The licence's SPDX id or address
    #[arg(long, alias = "licence", value_name = "ID|URL", default_value_t = Credit::default().license)]
    license: String,
    /// The benchmark's home page
    #[arg(long, value_name = "URL")]
    homepage: Option<String>,
    /// The DOI reserved for this version
    #[arg(long)]
    doi: Option<String>,
    /// The day of publication; the clock is never read
    #[arg(long, value_name = "DATE", value_parser = |text: &str| parse_date(text, None))]
    published: Option<Date>,
}

impl From<CreditArgs> for Credit {
    fn from(CreditArgs { author, license, homepage, doi, published }: CreditArgs) -> Self {
        Self { authors: author, license, url: homepage, doi, date: published }
    }
}
