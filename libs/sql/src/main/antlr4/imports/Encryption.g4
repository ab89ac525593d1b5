// Encrypted tablespaces and columns, and their keys.
grammar Encryption;

keyStatement
    : ADMINISTER KEY MANAGEMENT SET ENCRYPTION? KEY (FORCE KEYSTORE?)? (IDENTIFIED BY (EXTERNAL STORE | password))?
        (WITH BACKUP (USING STRING)?)?
    ;

tablespaceEncryption : ENCRYPTION (USING STRING)? ENCRYPT? ;
columnEncryption : ENCRYPT (USING algorithm = STRING)? integrity = STRING? (NO? SALT)? | DECRYPT ;

encryptionWord : ADMINISTER | DECRYPT | ENCRYPT | ENCRYPTION | KEYSTORE | SALT ;

ADMINISTER : 'ADMINISTER'; DECRYPT : 'DECRYPT'; ENCRYPT : 'ENCRYPT'; ENCRYPTION : 'ENCRYPTION'; KEYSTORE : 'KEYSTORE';
SALT : 'SALT';
