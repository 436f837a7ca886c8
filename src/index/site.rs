//! Hosts, and the domains that they are under.

use url::Url;

/// The host of `url`, in small ASCII letters; empty if it has none. "example.org/page" needs no scheme.
pub(super) fn host(url: &str) -> String {
    let lacks_scheme =
        url.starts_with("www.") || url.split_once('/').is_some_and(|(first, _)| first.contains('.'));
    let url = if lacks_scheme { Url::parse(&format!("http://{url}")) } else { Url::parse(url) };
    url.ok().as_ref().and_then(Url::host_str).unwrap_or_default().trim_matches('.').to_ascii_lowercase()
}

/// The host that someone means by `typed`, which may be a whole URL, or have `*.` or quotes around it. Empty
/// if it is not one host.
pub fn typed_host(typed: &str) -> String {
    let bare = typed.trim_matches(|c: char| !c.is_alphanumeric() && c != '[' && c != ']');
    let host = if bare.contains("://") { host(bare) } else { host(&format!("http://{bare}")) };
    if host.contains([',', ';']) { String::new() } else { host }
}

/// `host` and the domains above it: "en.example.org", "example.org", "org".
pub fn domains(host: &str) -> impl Iterator<Item = &str> {
    // No real host is longer, and each label of a longer one would be a term nearly as long.
    const LONGEST: usize = 253;
    std::iter::successors(Some(host), |domain| Some(domain.split_once('.')?.1))
        .filter(|domain| (1..=LONGEST).contains(&domain.len()))
}
