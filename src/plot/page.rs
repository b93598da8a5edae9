//! The frame of every page: one self-contained file, in which values stay text.
//!
//! A template starts with `{% extends "frame.html" %}` and fills the blocks `title` and `content`,
//! and if it likes `head` and `nav`. The frame styles `figure`, `.lead`, `.cards`, `.note`,
//! `.scroll` (around a table) and `.number` (a cell). It sorts each `table.sortable` by a click on a
//! heading, and an `<input data-filter="ID">` filters the table of that id.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use super::PlotError;

const FRAME: [(&str, &str); 3] = [
    ("frame.html", include_str!("frame.html")),
    ("frame.css", include_str!("frame.css")),
    ("frame.js", include_str!("frame.js")),
];

impl From<minijinja::Error> for PlotError {
    fn from(error: minijinja::Error) -> Self {
        Self::Page(error.to_string())
    }
}

/// The frame's templates, to which a site can add its own. Every value is escaped, whatever a
/// template is called, and an undefined one is an error.
pub(crate) fn environment() -> Result<Environment<'static>, PlotError> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    FRAME.iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    Ok(environment)
}

/// Fills one template with `minijinja::context!` values.
pub(crate) fn render(template: &str, values: Value) -> Result<String, PlotError> {
    Ok(environment()?.render_str(template, values)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_stay_text() {
        let template = r#"{% extends "frame.html" %}{% block content %}{{ name }}{% endblock %}"#;
        let page = super::render(template, minijinja::context!(name => "<b>&")).unwrap();
        assert!(page.starts_with("<!doctype html>") && page.contains("&lt;b&gt;&amp;"));
        assert!(super::render(template, minijinja::context!()).is_err());
    }
}
