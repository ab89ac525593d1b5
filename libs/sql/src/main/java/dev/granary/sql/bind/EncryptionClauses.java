package dev.granary.sql.bind;

import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnEncryptionContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespaceDefaultsContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespaceEncryptionContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespacePropertyContext;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Binds the clauses that say what is encrypted. */
final class EncryptionClauses {
    /** The shorter keys are accepted for scripts' sake, and given the longest. */
    private static final Set<String> ALGORITHMS = Set.of("AES128", "AES192", "AES256");

    private static final Set<String> INTEGRITY_CHECKS = Set.of("SHA-1", "NOMAC");

    private EncryptionClauses() {}

    static @Nullable Encryption ofTablespace(List<TablespacePropertyContext> properties) {
        Encryption found = null;
        for (TablespacePropertyContext property : properties) {
            TablespaceEncryptionContext clause = property.tablespaceEncryption();
            if (clause != null) {
                found = using(clause.STRING() == null ? null : clause.STRING().getSymbol());
            } else if (saysEncrypt(property.tablespaceDefaults())) {
                found = Encryption.AES256;
            }
        }
        return found;
    }

    static boolean saysEncrypt(@Nullable TablespaceDefaultsContext defaults) {
        return defaults != null
                && defaults.extentStorage() != null
                && Syntax.names(defaults.extentStorage().identifier()).contains("ENCRYPT");
    }

    static @Nullable Encryption ofColumn(ColumnDefinitionContext column, @Nullable Encryption otherwise) {
        ColumnEncryptionContext clause = column.columnEncryption();
        if (clause == null) {
            return otherwise;
        } else if (clause.integrity != null && !INTEGRITY_CHECKS.contains(wordIn(clause.integrity))) {
            throw Syntax.error(
                    clause.integrity, ErrorCode.INVALID_DEFINITION, "An integrity algorithm is 'SHA-1' or 'NOMAC'");
        }
        return clause.DECRYPT() != null ? null : using(clause.algorithm);
    }

    static void refuseInExternalTable(ColumnDefinitionContext column) {
        if (column.columnEncryption() != null) {
            throw Syntax.unsupported(column.columnEncryption(), "Encryption of an external table");
        }
    }

    private static Encryption using(@Nullable Token algorithm) {
        if (algorithm != null && !ALGORITHMS.contains(wordIn(algorithm))) {
            throw Syntax.error(
                    algorithm,
                    ErrorCode.NOT_SUPPORTED,
                    "Granary does not encrypt with " + algorithm.getText() + "; use 'AES256'");
        }
        return Encryption.AES256;
    }

    private static String wordIn(Token string) {
        return Syntax.string(string).toUpperCase(Locale.ROOT);
    }
}
