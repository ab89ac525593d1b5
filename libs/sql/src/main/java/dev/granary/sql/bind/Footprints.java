package dev.granary.sql.bind;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.AlterSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterUserContext;
import dev.granary.sql.grammar.OracleSqlParser.ChangeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.CommentOnContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMiningModelContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateViewContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainPlanContext;
import dev.granary.sql.grammar.OracleSqlParser.GrantPrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.PasswordContext;
import dev.granary.sql.grammar.OracleSqlParser.PrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.ProcedureStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.RevokePrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.SetResumableContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.link.LinkAddress;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Describes a statement for the audit trail. */
final class Footprints {
    private static final int MAX_TEXT_LENGTH = 4000;
    private static final Set<String> MODIFIERS =
            Set.of("OR", "REPLACE", "IF", "NOT", "EXISTS", "UNIQUE", "BITMAP", "BIGFILE", "SMALLFILE");
    private static final Set<Integer> DEFINING = Set.of(
            OracleSqlLexer.CREATE,
            OracleSqlLexer.ALTER,
            OracleSqlLexer.DROP,
            OracleSqlLexer.TRUNCATE,
            OracleSqlLexer.RENAME,
            OracleSqlLexer.COMMENT,
            OracleSqlLexer.GRANT,
            OracleSqlLexer.REVOKE);

    private Footprints() {}

    /** Whether it is DDL, which commits before itself. */
    static boolean defines(StatementContext statement) {
        return DEFINING.contains(statement.start.getType())
                && !(statement instanceof AlterSessionContext
                        || statement instanceof SetResumableContext
                        || statement instanceof ChangeRowsContext);
    }

    static Footprint of(StatementContext statement, Binding binding) {
        Clearance clearance = binding.clearance;
        ParserRuleContext kind = StatementRules.kindOf(statement);
        List<Footprint.Use> uses = new ArrayList<>();
        String action = kind instanceof QueryStatementContext
                ? "SELECT"
                : statement.start.getText().toUpperCase(Locale.ROOT);
        if (kind instanceof ProcedureStatementContext calls) {
            action = "EXECUTE";
            calls.procedureCall().stream()
                    .map(ProcedureBinder::nameOf)
                    .filter(name -> !name.startsWith("DBMS_SESSION."))
                    .forEach(name -> uses.add(new Footprint.Use("EXECUTE", new ObjectName(Securable.SYS, name))));
        } else if (defines(statement)) {
            ParserRuleContext head = kind instanceof CreateIndexContext index ? index.indexDefinition() : kind;
            action = head.children.stream()
                    .takeWhile(TerminalNode.class::isInstance)
                    .map(word -> word.getText().toUpperCase(Locale.ROOT))
                    .filter(word -> !MODIFIERS.contains(word) && word.chars().allMatch(Character::isLetter))
                    .limit(kind instanceof CommentOnContext ? 1 : 4)
                    .collect(Collectors.joining(" "));
            uses.add(new Footprint.Use(action, targetOf(head, binding)));
        }
        // A call's arguments may be values of the schema.
        boolean ownCall = kind instanceof ProcedureStatementContext
                && Rights.isProtected(binding.environment.snapshot(), clearance.reader.user());
        String text = uses.isEmpty() ? "" : ownCall ? "EXECUTE ..." : textOf(statement);
        if (!(kind instanceof ExplainPlanContext || kind instanceof CreateViewContext)) {
            uses.addAll(clearance.uses);
        }
        return new Footprint(
                action,
                text,
                List.copyOf(uses),
                clearance.checking == null ? null : new Footprint.Use(action, clearance.checking),
                clearance.hidesRows,
                clearance.hidesRows || clearance.masksColumns,
                clearance.confidential || ownCall,
                binding.isReusable());
    }

    /** A grant that was padded out could keep its real effect out of the trail. */
    static void requireRecordable(StatementContext statement) {
        ParserRuleContext kind = StatementRules.kindOf(statement);
        if ((kind instanceof GrantPrivilegesContext
                        || kind instanceof RevokePrivilegesContext
                        || kind instanceof AlterUserContext)
                && textOf(statement).length() >= MAX_TEXT_LENGTH - 1) {
            throw Syntax.error(
                    statement,
                    ErrorCode.LIMIT_EXCEEDED,
                    "The audit trail keeps only " + MAX_TEXT_LENGTH + " characters of a statement; split it up");
        }
    }

    /** Made from its words, so that no comment can hide a part of it. */
    private static String textOf(StatementContext statement) {
        StringBuilder text = new StringBuilder();
        write(statement, text, statement.start.getStartIndex());
        return Redaction.cut(text.toString(), MAX_TEXT_LENGTH);
    }

    /** Returns where the node ends in the statement, given where the one before it did. */
    private static int write(ParseTree node, StringBuilder text, int before) {
        if (node instanceof TerminalNode word
                && word.getParent() instanceof CreateLinkContext
                && word.getSymbol().getType() == OracleSqlLexer.STRING
                && !isPlainAddress(Syntax.string(word.getSymbol()))) {
            text.append(" *");
            return before;
        } else if (node instanceof TerminalNode word) {
            text.append(word.getSymbol().getStartIndex() > before ? " " : "").append(word.getText());
            return word.getSymbol().getStopIndex() + 1;
        } else if (node instanceof PasswordContext
                || (node instanceof QueryContext
                        && (node.getParent() instanceof CreateTableContext
                                || node.getParent() instanceof CreateMiningModelContext))) {
            text.append(node instanceof PasswordContext ? " *" : " ...");
            return before;
        }
        int end = before;
        for (int i = 0; i < node.getChildCount() && text.length() < MAX_TEXT_LENGTH; i++) {
            end = write(node.getChild(i), text, end);
        }
        return end;
    }

    /** Any other is refused, and may hold a password. */
    private static boolean isPlainAddress(String address) {
        try {
            if (!LinkAddress.isAlias(address)) {
                LinkAddress.parse(address);
            }
            return true;
        } catch (GranaryException invalid) {
            return false;
        }
    }

    private static @Nullable ObjectName targetOf(ParserRuleContext head, Binding binding) {
        ParserRuleContext named = Objects.requireNonNullElse(head.getRuleContext(PrivilegesContext.class, 0), head);
        QualifiedNameContext qualified = named.getRuleContext(QualifiedNameContext.class, 0);
        if (qualified != null) {
            List<String> parts =
                    qualified.identifier().stream().map(Footprints::nameOf).toList();
            return parts.size() == 1
                    ? new ObjectName(binding.schema(), parts.get(0))
                    : new ObjectName(parts.get(0), parts.get(1));
        }
        IdentifierContext plain = named.getRuleContext(IdentifierContext.class, 0);
        return plain == null ? null : ObjectName.global(nameOf(plain));
    }

    /** It must describe a statement that was refused for its names, too. */
    private static String nameOf(IdentifierContext written) {
        try {
            return Syntax.name(written);
        } catch (GranaryException invalid) {
            return Redaction.cut(written.getText(), Syntax.MAX_NAME_LENGTH);
        }
    }
}
