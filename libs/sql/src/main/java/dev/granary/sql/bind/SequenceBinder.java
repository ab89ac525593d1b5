package dev.granary.sql.bind;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryTermContext;
import dev.granary.sql.grammar.OracleSqlParser.SelectContext;
import dev.granary.sql.grammar.OracleSqlParser.SelectItemContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SequenceCall;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rex.RexNode;

/** Binds NEXTVAL and CURRVAL, where Oracle allows them. */
final class SequenceBinder {
    /** The clauses, other than a select list, that give a column its new value. */
    private static final Set<String> VALUE_CLAUSES = Set.of("VALUES", "DEFAULT", "SET");

    private SequenceBinder() {}

    /** Nothing if the name is not of that form. */
    static Optional<RexNode> bind(Binding binding, ColumnReferenceContext node, Clause clause) {
        List<String> parts = Syntax.names(node.qualifiedName().identifier());
        int last = parts.size() - 1;
        if (last < 1 || last > 2 || !Set.of("NEXTVAL", "CURRVAL").contains(parts.get(last))) {
            return Optional.empty();
        }
        if (!isAllowed(node, clause)) {
            throw Syntax.error(
                    node,
                    ErrorCode.SEQUENCE_NOT_ALLOWED,
                    "A sequence can be used only in VALUES, SET, a DEFAULT, or the outermost select list of a query"
                            + " that has no DISTINCT, GROUP BY, ORDER BY, FETCH or set operator");
        }
        Snapshot snapshot = binding.environment.snapshot();
        ObjectName written = new ObjectName(last == 2 ? parts.get(0) : binding.schema(), parts.get(last - 1));
        ObjectName name = Synonym.resolve(snapshot, written, last == 1);
        Sequence.in(binding.clearance.sees(binding.definer(), name) ? snapshot : Snapshot.EMPTY, name);
        binding.require(Securable.named(snapshot, name).orElseThrow(), ObjectPrivilege.SELECT);
        return Optional.of(new SequenceCall(name, parts.get(last).equals("NEXTVAL")).expression());
    }

    private static boolean isAllowed(ColumnReferenceContext node, Clause clause) {
        if (VALUE_CLAUSES.contains(clause.name())) {
            return true;
        }
        ParserRuleContext inner = node;
        while (inner != null && !(inner instanceof SelectItemContext) && !(inner instanceof QueryContext)) {
            inner = inner.getParent();
        }
        if (!clause.equals(Clause.SELECT)
                || inner == null
                || !(inner.getParent() instanceof SelectContext select)
                || select.DISTINCT() != null
                || select.UNIQUE() != null
                || select.GROUP() != null
                || select.having != null) {
            return false;
        }
        ParserRuleContext outer = select.getParent();
        for (; outer instanceof QueryTermContext || outer instanceof QueryContext; outer = outer.getParent()) {
            if (outer instanceof QueryContext query
                    && (!query.setOperation().isEmpty()
                            || query.orderBy() != null
                            || query.rowLimit().getChildCount() > 0)) {
                return false;
            }
        }
        return outer instanceof QueryStatementContext
                || outer instanceof InsertContext
                || outer instanceof CreateTableContext;
    }
}
