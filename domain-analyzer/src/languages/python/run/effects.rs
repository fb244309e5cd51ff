//! Whether a function is seen to reach outside its process. The driver stops what is not seen here.

use foldhash::HashSet;

use crate::languages::Syntax;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::python::outline::Arguments;
use crate::model::Span;

/// How many of the functions that it calls are looked into.
const MAX_HELPERS: usize = 50;

/// Each effect, with the starts of the names that have it.
const EFFECTS: &[(&str, &str)] = &[
    (
        "changes files",
        "shutil. tempfile. sqlite3. os.remove os.unlink os.rename os.replace os.mkdir os.makedirs \
         os.rmdir os.chmod os.chown os.link os.symlink os.truncate os.write",
    ),
    (
        "starts processes",
        "subprocess. multiprocessing. webbrowser. os.system os.popen os.exec os.spawn os.fork \
         os.kill asyncio.create_subprocess",
    ),
    (
        "uses the network",
        "socket.socket socket.create_ socket.gethostby socket.getaddrinfo urllib.request. \
         http.client. smtplib. ftplib. requests. httpx. aiohttp. urllib3. boto3. \
         asyncio.open_connection",
    ),
];
const PATH_METHODS: &[&str] = &["write_text", "write_bytes", "mkdir", "rmdir", "unlink", "touch"];

pub fn of(names: &Names, function: Span) -> Option<&'static str> {
    let (mut open, mut seen) = (vec![(names.clone(), function)], HashSet::default());
    let mut effect = None;
    while let Some((names, span)) = open.pop().filter(|_| effect.is_none()) {
        names.file.root().covering(span).walk(|node| {
            if let Some(callee) = node.field("function") {
                effect = effect.or_else(|| of_call(&names, node, callee));
                if let Symbol::Function(helper) = names.symbol(callee)
                    && seen.len() < MAX_HELPERS
                    && seen.insert(helper.reference())
                {
                    open.push((Names::new(names.sources, &helper.file), helper.span));
                }
            }
            true
        });
    }
    effect
}

fn of_call(names: &Names, call: Syntax, callee: Syntax) -> Option<&'static str> {
    let name = names.external(call);
    let mode = Arguments::of(call).get(1, "mode").filter(|_| name == "open");
    let writes =
        mode.is_some_and(|it| names.text(it).is_none_or(|it| it.contains(['w', 'a', 'x', '+'])));
    if writes || callee.field("attribute").is_some_and(|it| PATH_METHODS.contains(&it.text())) {
        return Some("changes files");
    }
    let has_it = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    EFFECTS.iter().find(|(_, starts)| has_it(starts)).map(|(effect, _)| *effect)
}
