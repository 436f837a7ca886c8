//! One question of each kind, for an index that may be damaged. The fuzzer of index files asks them too.

use suchas::{Corpus, FillOptions, Filter, Grouping, HitOrder, LocateOptions, Match};

/// Errors are as good as answers here.
pub fn ask_everything(corpus: &Corpus) {
    let phrases = ["the", "such as", "ha ha", "the river is", "incomprehensibilities", &"ha ".repeat(40)];
    let (filter, pattern) =
        (Filter { matching: Match::Exact, ..Filter::default() }, "the <X>".parse().unwrap());
    let _ = corpus.count(&phrases);
    let _ = corpus.count_by(&phrases, Grouping::Site, &filter);
    let _ = suchas::fill(corpus, &pattern, &FillOptions::default());
    let _ = corpus.grid(&[pattern, "<X> is".parse().unwrap()], &["river", "city", "ha"]);
    let _ =
        corpus.locate(&phrases, &LocateOptions { order: HitOrder::Left, ..LocateOptions::default() }, |_| {
            Ok(())
        });
    let _ = corpus.search("river OR \"such as\"", 3);
}
