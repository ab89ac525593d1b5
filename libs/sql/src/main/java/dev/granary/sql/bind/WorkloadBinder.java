package dev.granary.sql.bind;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.Limit;
import dev.granary.model.workload.ResourcePlan;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.ActivatePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateResourcePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.DirectiveContext;
import dev.granary.sql.grammar.OracleSqlParser.DirectiveLimitContext;
import dev.granary.sql.grammar.OracleSqlParser.DropConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.DropResourcePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.StopSessionContext;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.statement.StopSession;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** Binds the statements of the resource manager. */
final class WorkloadBinder extends OracleSqlBaseVisitor<Statement> {

    private static final Pattern TARGET =
            Pattern.compile("\\s*(\\d{1,18})\\s*,\\s*([1-9]\\d{0,17})\\s*(?:,\\s*@\\d+\\s*)?(?:,\\s*(\\w+)\\s*)?");
    private static final Statement NOTHING = new Statement.Define(List.of());

    private final Snapshot snapshot;
    private final ResourceRules rules;

    WorkloadBinder(Snapshot snapshot) {
        this.snapshot = snapshot;
        this.rules = ResourceRules.of(snapshot);
    }

    @Override
    public Statement visitCreateConsumerGroup(CreateConsumerGroupContext node) {
        String name = Syntax.name(node.identifier());
        if (node.IF() != null && rules.groups().containsKey(name)) {
            return NOTHING;
        }
        rules.requireUnused(name);
        return store(rules.withGroup(name, ""));
    }

    @Override
    public Statement visitAlterConsumerGroup(AlterConsumerGroupContext node) {
        String group = Syntax.name(node.identifier());
        rules.requireGroup(group);
        ResourceRules changed = rules;
        for (IdentifierContext written : node.grantees().identifier()) {
            String user = Syntax.name(written);
            if (node.ADD() != null) {
                changed = changed.withUser(
                        Syntax.at(
                                written.start,
                                () -> Account.named(snapshot, user).user()),
                        group);
            } else if (group.equals(rules.users().get(user))) {
                changed = changed.withoutUser(user);
            } else {
                throw Syntax.error(written, ErrorCode.INVALID_ARGUMENT, user + " is not in consumer group " + group);
            }
        }
        return store(changed);
    }

    @Override
    public Statement visitDropConsumerGroup(DropConsumerGroupContext node) {
        String name = Syntax.name(node.identifier());
        return node.IF() != null && !rules.groups().containsKey(name) ? NOTHING : store(rules.withoutGroup(name));
    }

    @Override
    public Statement visitCreateResourcePlan(CreateResourcePlanContext node) {
        String name = Syntax.name(node.identifier());
        if (node.REPLACE() == null || !rules.plans().containsKey(name)) {
            rules.requireUnused(name);
        }
        Map<String, Directive> directives = new HashMap<>();
        for (DirectiveContext written : node.directive()) {
            String group = Syntax.name(written.identifier());
            Syntax.run(written.start, () -> rules.requireGroup(group));
            if (directives.put(group, Syntax.at(written.start, () -> directive(written))) != null) {
                throw Syntax.error(
                        written, ErrorCode.RESOURCE_NAME_IN_USE, "The plan already has a directive for " + group);
            }
        }
        directives.putIfAbsent(ResourceRules.OTHER_GROUPS, Directive.ofShares(1));
        return store(rules.withPlan(name, new ResourcePlan("", true, directives)));
    }

    @Override
    public Statement visitDropResourcePlan(DropResourcePlanContext node) {
        String name = Syntax.name(node.identifier());
        return node.IF() != null && !rules.plans().containsKey(name) ? NOTHING : store(rules.withoutPlan(name));
    }

    @Override
    public Statement visitActivatePlan(ActivatePlanContext node) {
        if (node.option != null && !Syntax.name(node.option).matches("SCOPE|SID")) {
            throw Syntax.error(node.option, ErrorCode.SYNTAX_ERROR, "Only SCOPE and SID may follow the plan's name");
        } else if (node.plan != null) {
            return store(rules.withActivePlan(Syntax.name(node.plan)));
        }
        String text = Syntax.string(node.STRING(0).getSymbol()).replaceFirst("(?i)^FORCE:", "");
        return store(rules.withActivePlan(text.isBlank() ? ResourceRules.DEFAULT_PLAN : SqlParser.identifier(text)));
    }

    @Override
    public Statement visitStopSession(StopSessionContext node) {
        Token written = node.STRING().getSymbol();
        Matcher target = TARGET.matcher(Syntax.string(written));
        if (!target.matches() || (node.KILL() != null && target.group(3) != null)) {
            throw Syntax.error(
                    written,
                    ErrorCode.INVALID_ARGUMENT,
                    "Name the session as 'SID,SERIAL#', with the numbers that GV$SESSION gives");
        }
        return new StopSession(
                node.KILL() != null,
                Long.parseLong(target.group(1)),
                Long.parseLong(target.group(2)),
                Objects.requireNonNullElse(target.group(3), ""));
    }

    private static Directive directive(DirectiveContext node) {
        Map<Limit, BigDecimal> limits = new EnumMap<>(Limit.class);
        String switchGroup = null;
        boolean estimated = false;
        for (DirectiveLimitContext clause : node.directiveLimit()) {
            String number = clause.NUMBER_LITERAL().getText();
            if (!number.matches("[\\d.]{1,20}")) {
                throw Syntax.error(clause, ErrorCode.INVALID_ARGUMENT, "A limit is a plain number, not " + number);
            } else if (limits.put(limitOf(clause), new BigDecimal(number)) != null) {
                throw Syntax.error(clause, ErrorCode.SYNTAX_ERROR, "The directive has this clause twice");
            } else if (clause.AFTER() != null) {
                estimated = clause.ESTIMATED() != null;
                switchGroup = clause.SWITCH() != null
                        ? Syntax.name(clause.identifier())
                        : clause.KILL() != null ? Directive.KILL_SESSION : Directive.CANCEL_SQL;
            }
        }
        return new Directive("", limits, switchGroup, estimated);
    }

    private static Limit limitOf(DirectiveLimitContext clause) {
        return switch (clause.start.getType()) {
            case OracleSqlLexer.SHARES -> Limit.MGMT_P1;
            case OracleSqlLexer.ACTIVE -> Limit.ACTIVE_SESS_POOL_P1;
            case OracleSqlLexer.QUEUE -> clause.TIMEOUT() == null ? Limit.QUEUE_LENGTH : Limit.QUEUEING_P1;
            case OracleSqlLexer.PARALLEL -> Limit.PARALLEL_DEGREE_LIMIT_P1;
            case OracleSqlLexer.ESTIMATE -> Limit.MAX_EST_EXEC_TIME;
            default -> Limit.SWITCH_TIME;
        };
    }

    private static Statement store(ResourceRules changed) {
        return new Statement.Define(List.of(changed.stored()));
    }
}
