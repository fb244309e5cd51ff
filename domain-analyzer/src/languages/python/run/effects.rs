//! The names by which Python reaches outside its process. The driver stops what is not seen here.

use crate::languages::Syntax;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::python::outline::Arguments;
use crate::languages::running::{Effect, Use};

pub const EFFECTS: &[(Effect, &str)] = &[
    (
        Effect::Files,
        "shutil.copy shutil.move shutil.rmtree shutil.make_ shutil.unpack_ shutil.chown tempfile. \
         sqlite3.connect shelve. os.remove os.unlink os.rename os.replace os.mkdir os.makedirs \
         os.rmdir os.chmod os.chown os.link os.symlink os.truncate os.write open-to-write \
         .write_text( .write_bytes( .mkdir( .rmdir( .unlink( .touch(",
    ),
    (
        Effect::Processes,
        "subprocess. multiprocessing. webbrowser. os.system os.popen os.exec os.spawn os.fork \
         os.kill asyncio.create_subprocess",
    ),
    (
        Effect::Network,
        "socket.socket socket.create_ socket.gethostby socket.getaddrinfo urllib.request. \
         http.client. smtplib. ftplib. requests. httpx. aiohttp. urllib3. boto3. \
         asyncio.open_connection",
    ),
    (Effect::Chance, "random. secrets. numpy.random. os.urandom uuid.uuid4"),
    (
        Effect::Clock,
        "time.time time.localtime time.gmtime datetime.datetime.now datetime.datetime.utcnow \
         datetime.datetime.today datetime.date.today",
    ),
];

pub fn uses(names: &Names, call: Syntax, callee: Syntax) -> Vec<Use> {
    if let Symbol::Function(helper) = names.symbol(callee) {
        return vec![Use::function(&helper.file, helper.span)];
    }
    let name = names.external(call);
    let method = callee.field("attribute").map(Syntax::text);
    let mode_at = match (&*name, method) {
        ("open" | "io.open" | "codecs.open" | "gzip.open", _) => Some(1),
        ("", Some("open")) => Some(0),
        _ => None,
    };
    let mode = mode_at.and_then(|at| Arguments::of(call).get(at, "mode"));
    let is_writing = |mode: &str| mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']);
    if mode.is_some_and(|it| names.text(it).map_or(mode_at == Some(1), |it| is_writing(&it))) {
        return vec![Use::outside("open-to-write")];
    }
    let of_method = method.map(|it| [Use::outside(format!(".{it}")), Use::Method(it.into())]);
    [Use::outside(name)].into_iter().chain(of_method.into_iter().flatten()).collect()
}
