//! Hosts, and the domains that they are under.

use url::{Host, Url};

/// The host of `url`, in small ASCII letters; empty if it has none.
pub(super) fn host(url: &str) -> String {
    let url = Url::parse(url).ok();
    url.as_ref().and_then(Url::host_str).unwrap_or_default().trim_end_matches('.').to_ascii_lowercase()
}

/// The host that someone means by `typed`, which may be a whole URL or start with `*.`.
pub fn typed_host(typed: &str) -> String {
    let bare = typed.trim().trim_start_matches(['*', '.']);
    match Host::parse(bare) {
        Ok(host) => host.to_string().trim_end_matches('.').to_owned(),
        Err(_) if bare.contains("://") => host(bare),
        Err(_) => host(&format!("http://{bare}")),
    }
}

/// `host` and the domains above it: "en.example.org", "example.org", "org".
pub fn domains(host: &str) -> impl Iterator<Item = &str> {
    // No real host is longer, and each label of a longer one would be a term nearly as long.
    const LONGEST: usize = 253;
    std::iter::successors(Some(host), |domain| Some(domain.split_once('.')?.1))
        .filter(|domain| (1..=LONGEST).contains(&domain.len()))
}
