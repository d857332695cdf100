#include "engine/python/flow/known_functions.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "engine/python/flow/reader.h"

namespace tercet::python::flow {
namespace {

// A name that ends in a dot stands for all of a module, and one that starts with a dot for a
// method.
constexpr std::pair<Concern, const char*> kConcernsOfCalls[] = {
    {Concern::kEval, "eval exec compile"},
    {Concern::kDynamicImport, "__import__ importlib.import_module importlib.reload runpy."},
    {Concern::kIntrospection,
     "globals locals sys._getframe sys.settrace sys.setprofile inspect.stack inspect.currentframe "
     "inspect.getsource"},
    {Concern::kMetaclass, "types.new_class"},
    {Concern::kFiles,
     "open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open tarfile.open os.open "
     "os.fdopen os.read os.write os.listdir os.scandir os.walk os.stat os.lstat os.remove "
     "os.unlink os.rename os.replace os.mkdir os.makedirs os.rmdir os.chdir os.getcwd os.chmod "
     "os.access os.path.exists os.path.isfile os.path.isdir os.path.getsize os.path.getmtime "
     "os.path.realpath shutil. tempfile. glob.glob glob.iglob sqlite3.connect mmap. .read_text "
     ".read_bytes .write_text .write_bytes .iterdir .rglob .is_file .is_dir .exists .mkdir "
     ".unlink"},
    {Concern::kSockets,
     "socket.socket socket.create_connection socket.create_server socket.socketpair "
     "socket.getaddrinfo socket.gethostbyname socketserver. select. selectors. "
     "http.client.HTTPConnection http.client.HTTPSConnection urllib.request.urlopen "
     "asyncio.open_connection asyncio.start_server smtplib. ftplib. requests. httpx. aiohttp."},
    {Concern::kThreads,
     "threading.Thread threading.Timer _thread.start_new_thread "
     "concurrent.futures.ThreadPoolExecutor asyncio.to_thread .run_in_executor"},
    {Concern::kProcesses,
     "subprocess. multiprocessing. concurrent.futures.ProcessPoolExecutor os.system os.popen "
     "os.fork os.kill os.execv os.execvp os.execve os.posix_spawn os.startfile signal.signal "
     "asyncio.create_subprocess_exec asyncio.create_subprocess_shell"},
    {Concern::kUnboundedInteger,
     "pow int.from_bytes math.factorial math.comb math.perm math.prod math.lcm"},
    {Concern::kFloorDivision, "divmod"},
};

constexpr std::string_view kNativeModules =
    " bcrypt brotli cffi cryptography ctypes cupy cv2 Cython cython gmpy2 greenlet grpc h5py jax "
    "lxml msgpack msgspec numba numpy orjson pandas PIL polars psutil psycopg2 pyarrow "
    "pydantic_core rapidfuzz regex scipy shapely sklearn tensorflow tokenizers torch ujson uvloop "
    "xxhash zmq zstandard ";

// `sys.stdlib_module_names` of Python 3.11 to 3.15, and what 3.8 had besides.
constexpr std::string_view kStandardModules =
    " "
    "__future__ __main__ _abc _aix_support _android_support _apple_support _ast _ast_unparse "
    "_asyncio _bisect _blake2 _bootsubprocess _bz2 _codecs _codecs_cn _codecs_hk _codecs_iso2022 "
    "_codecs_jp _codecs_kr _codecs_tw _collections _collections_abc _colorize _compat_pickle "
    "_compression _contextvars _crypt _csv _ctypes _curses _curses_panel _datetime _dbm _decimal "
    "_elementtree _frozen_importlib _frozen_importlib_external _functools _gdbm _hashlib _heapq "
    "_hmac _imp _interpchannels _interpqueues _interpreters _io _ios_support _json _locale "
    "_lsprof _lzma _markupbase _math_integer _md5 _msi _multibytecodec _multiprocessing _opcode "
    "_opcode_metadata _operator _osx_support _overlapped _pickle _posixshmem _posixsubprocess "
    "_py_abc _py_warnings _pydatetime _pydecimal _pyio _pylong _pyrepl _queue _random "
    "_remote_debugging _scproxy _sha1 _sha2 _sha256 _sha3 _sha512 _signal _sitebuiltins _socket "
    "_sqlite3 _sre _ssl _stat _statistics _string _strptime _struct _suggestions _symtable "
    "_sysconfig _thread _threading_local _tkinter _tokenize _tracemalloc _types _typing _uuid "
    "_warnings _weakref _weakrefset _winapi _wmi _zoneinfo _zstd abc aifc annotationlib "
    "antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii "
    "binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop "
    "collections colorsys compileall compression concurrent configparser contextlib contextvars "
    "copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils "
    "doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch "
    "formatter fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp "
    "gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress "
    "itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math "
    "mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath "
    "nturl2path numbers opcode operator optparse os ossaudiodev parser pathlib pdb pickle "
    "pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile profiling "
    "pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline "
    "reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal "
    "site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants "
    "sre_parse ssl stat statistics string stringprep struct subprocess sunau symbol symtable sys "
    "sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time "
    "timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo "
    "types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser "
    "winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo ";

}  // namespace

std::optional<Concern> ConcernOfCall(std::string_view path) {
  static const auto& table = *[] {
    auto* const all = new absl::flat_hash_map<std::string_view, Concern>();
    for (const auto& [concern, names] : kConcernsOfCalls) {
      for (const absl::string_view name : absl::StrSplit(names, ' '))
        all->emplace(ToStd(name), concern);
    }
    return all;
  }();
  for (const std::string_view name : {path, path.substr(0, path.find('.') + 1)}) {
    if (const auto found = table.find(name); found != table.end()) return found->second;
  }
  if (path.find('.') == std::string_view::npos || !IsNativeModule(path.substr(0, path.find('.'))))
    return std::nullopt;
  return Concern::kNativeExtension;
}

bool NeedsBacktracking(std::string_view pattern) {
  bool in_class = false;
  for (size_t i = 0; i + 1 < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
      if (!in_class && pattern[i] >= '1' && pattern[i] <= '9') return true;
    } else if (in_class || pattern[i] == '[') {
      in_class = pattern[i] != ']';
    } else if (pattern[i] == '(') {
      for (const std::string_view group : {"(?=", "(?!", "(?<=", "(?<!", "(?P=", "(?("}) {
        if (pattern.substr(i).starts_with(group)) return true;
      }
    }
  }
  return false;
}

bool IsCommonMethod(std::string_view name) {
  return IsAmong(name,
                 " add append clear close copy count decode encode endswith extend find flush "
                 "format get group index insert items join keys lower match pop read remove "
                 "replace search setdefault sort split startswith strip update upper values write "
                 "__init__ __new__ __name__ __doc__ __dict__ __module__ ");
}

bool IsStandardModule(std::string_view name) { return IsAmong(name, kStandardModules); }
bool IsNativeModule(std::string_view name) { return IsAmong(name, kNativeModules); }

}  // namespace tercet::python::flow
