//! The irregular verbs of English.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Base, past and participle of the common irregular verbs. A form that is left out equals the one before.
/// WordNet lists such forms too, but does not say which is which.
const IRREGULAR: &str = "arise arose arisen,be was been,bear bore born,beat beat beaten,become became become,\
    begin began begun,bend bent,bet,bid,bind bound,bite bit bitten,bleed bled,blow blew blown,\
    break broke broken,breed bred,bring brought,broadcast,build built,burst,buy bought,cast,catch caught,\
    choose chose chosen,come came come,cost,cut,deal dealt,dig dug,do did done,draw drew drawn,\
    drink drank drunk,drive drove driven,eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,\
    find found,flee fled,fly flew flown,forbid forbade forbidden,forget forgot forgotten,freeze froze frozen,\
    get got,give gave given,go went gone,grow grew grown,hang hung,have had,hear heard,hide hid hidden,hit,\
    hold held,hurt,keep kept,know knew known,lay laid,lead led,leave left,lend lent,let,lose lost,make made,\
    mean meant,meet met,overthrow overthrew overthrown,pay paid,put,quit,read,ride rode ridden,\
    rise rose risen,run ran run,say said,see saw seen,seek sought,sell sold,send sent,set,shake shook shaken,\
    shoot shot,show showed shown,shut,sing sang sung,sink sank sunk,sit sat,slay slew slain,sleep slept,\
    speak spoke spoken,spend spent,spin spun,split,spread,stand stood,steal stole stolen,stick stuck,\
    strike struck,swear swore sworn,sweep swept,take took taken,teach taught,tear tore torn,tell told,\
    think thought,throw threw thrown,undergo underwent undergone,understand understood,wear wore worn,\
    win won,withdraw withdrew withdrawn,write wrote written";

/// The three forms of an irregular verb, by any of them.
static FORMS: LazyLock<FxHashMap<&str, [&str; 3]>> = LazyLock::new(|| {
    let verbs = IRREGULAR.split(',').map(|verb| {
        let forms: Vec<_> = verb.split(' ').collect();
        [0, 1, 2].map(|form| forms[form.min(forms.len() - 1)])
    });
    verbs.flat_map(|forms| forms.map(|form| (form, forms))).collect()
});

/// The base, past and participle of the irregular verb that `word` is one of those forms of.
pub(crate) fn irregular_forms(word: &str) -> Option<[&'static str; 3]> {
    FORMS.get(word).copied()
}
