filedge_module(pgp USES format LINKS gpgme gpg-error)
