//! Programs that take a secret with no telling name beside it. A new program is a new row.
//!
//! An option such as `--password` needs no row, since its name tells.

pub struct Program {
    /// How its command starts, with commas between the alternatives.
    pub names: &'static str,
    /// A word that must be among the arguments, unless this is empty.
    pub needs: &'static str,
    pub place: SecretPlace,
    pub kind: &'static str,
}

/// Where the secret is. Options are given with spaces between the alternatives.
#[derive(Clone, Copy)]
pub enum SecretPlace {
    /// The value of an option: `-p VALUE`, `-pVALUE` or `--name=VALUE`.
    Option(&'static str),
    /// Joined to an option, which alone would ask for it: `-pVALUE`.
    Joined(&'static str),
    /// After a user's name and a mark, in an option's value: `-u user:VALUE`.
    AfterUser(&'static str, char),
    /// The first argument.
    First,
    /// The last argument, if there are at least so many that are no options.
    Last(usize),
    /// In an argument of the form `user/VALUE@database`.
    OracleLogin,
    /// What `echo`, `printf` or `<<<` gives it.
    Input,
    /// In what `echo`, `printf` or `<<<` gives it, after a user's name and a colon.
    InputAfterUser,
    /// A list of cookies in an option's value.
    Cookies(&'static str),
    /// After `-p`, if it looks like a password. For programs that have no row.
    Guessed,
}

use SecretPlace::{
    AfterUser, Cookies, First, Guessed, Input, InputAfterUser, Joined, Last, Option, OracleLogin,
};

use crate::redact::finding::{COOKIE, PASSWORD, SECRET};

const fn password(names: &'static str, needs: &'static str, place: SecretPlace) -> Program {
    Program { names, needs, place, kind: PASSWORD }
}

const fn secret(names: &'static str, needs: &'static str, place: SecretPlace) -> Program {
    Program { names, needs, place, kind: SECRET }
}

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    // Databases and queues
    password("mysql,mariadb", "", Joined("-p")),
    password("mysqladmin", "", Option("password")),
    password("mongo,cqlsh,cypher-shell,couchbase-cli", "", Option("-p")),
    password("redis-cli,valkey-cli,redis-benchmark", "", Option("-a auth AUTH")),
    password("sqlcmd,bcp ,isql ,tsql ,mosquitto_pub,mosquitto_sub", "", Option("-P")),
    password("sqlplus,expdp,impdp,sqlldr,rman ", "", OracleLogin),
    password("rabbitmqctl", "add_user", Last(3)),
    password("rabbitmqctl", "change_password", Last(3)),
    password("rabbitmqctl", "authenticate_user", Last(3)),
    password("etcdctl", "", AfterUser("--user", ':')),
    // Logging in
    password("docker login,podman login,buildah login,skopeo login,nerdctl login", "", Option("-p")),
    password("registry login,helm login,oras login,az login,oc login,cf login", "", Option("-p")),
    password("--password-stdin", "", Input),
    secret("--with-token", "", Input),
    secret("vault login,cargo login,wandb login,add-authtoken,operator unseal", "", Last(1)),
    password("mc alias set", "", Last(4)),
    password("sshpass", "", Option("-p")),
    password("plink,pscp", "", Option("-pw")),
    password("xfreerdp", "", Joined("/p:")),
    password("snmp-server community,rocommunity,rwcommunity,isakmp key", "", First),
    password("ipmitool", "", Option("-P")),
    password("ldap", "", Option("-w")),
    password("smbclient,rpcclient", "", AfterUser("-U --user", '%')),
    password("snmpwalk,snmpget,snmpbulkwalk,snmpset", "", Option("-c -A -X")),
    password("net user", "", Last(2)),
    password("-u ,--user ,--username ", "", Guessed),
    password("-u\",-u',login\",login'", "", Guessed),
    password("rdesktop,evil-winrm", "", Option("-p")),
    // HTTP and FTP
    password("curl,lftp", "", AfterUser("-u -U --user --proxy-user", ':')),
    password("lftp", "", AfterUser("-u", ',')),
    password("http ,https ,xh ", "", AfterUser("-a --auth", ':')),
    Program { names: "curl", needs: "", place: Cookies("-b --cookie"), kind: COOKIE },
    // Accounts
    password("sudo", "-S", Input),
    password("passwd,kinit,cryptsetup,docker secret create,secret put", "", Input),
    password("chpasswd", "", InputAfterUser),
    password("useradd,usermod", "", Option("-p")),
    password("htpasswd,mosquitto_passwd", "-b", Last(2)),
    password("openssl passwd,wpa_passphrase", "", Last(1)),
    // Files and stores
    password("openssl", "", AfterUser("-pass -passin -passout -password", ':')),
    password("openssl", "enc", Option("-k")),
    password("convertto-securestring", "-AsPlainText", Last(1)),
    password("ssh-keygen", "", Option("-N -P")),
    password("zip ,unzip ", "", Option("-P")),
    password("7z ,7za ,rar ,unrar ", "", Joined("-p")),
    password("security add-,security import", "", Option("-w -P")),
    password("unlock-keychain,create-keychain", "", Option("-p")),
    password("gh secret set", "", Option("-b --body")),
    secret("secret set,put-parameter", "", Option("--value")),
    secret("nuget push", "", Option("-k")),
];
