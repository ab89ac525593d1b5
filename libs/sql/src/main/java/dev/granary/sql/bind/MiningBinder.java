package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.CreateMiningModelContext;
import dev.granary.sql.grammar.OracleSqlParser.DropMiningModelContext;
import dev.granary.sql.grammar.OracleSqlParser.MiningSettingContext;
import dev.granary.sql.mining.Recipe;
import dev.granary.sql.mining.Setting;
import dev.granary.sql.mining.TrainModel;
import dev.granary.sql.mining.TrainingQuery;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Binds the statements of the grammar Mining. */
final class MiningBinder extends OracleSqlBaseVisitor<Statement> {
    private static final Statement NOTHING = new Statement.Define(List.of());

    private final Binding binding;
    private final Snapshot snapshot;

    MiningBinder(Binding binding) {
        binding.forbidParameters();
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    @Override
    public Statement visitCreateMiningModel(CreateMiningModelContext node) {
        ObjectName name = binding.newName(node.qualifiedName());
        boolean exists = MiningModel.find(snapshot, name).isPresent();
        if (node.IF() != null && node.REPLACE() != null) {
            throw Syntax.error(
                    node.IF().getSymbol(), ErrorCode.SYNTAX_ERROR, "IF NOT EXISTS does not go with OR REPLACE");
        } else if (exists && node.IF() != null) {
            return NOTHING;
        } else if (snapshot.isNameInUse(name) && !(exists && node.REPLACE() != null)) {
            throw Syntax.error(node.qualifiedName(), ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        } else if (exists) {
            binding.clearance.reader.requireIn(name.schema(), SystemPrivilege.DROP_ANY_MINING_MODEL);
        }
        Recipe recipe = Syntax.at(node.algorithm.start, () -> recipe(node));
        Relation rows = new QueryBinder(binding).bind(node.query(), Surroundings.NONE);
        TableBinder.requireDistinct(rows.names(), i -> node.query());
        TrainingQuery query = Syntax.at(
                node.query().start, () -> TrainingQuery.of(recipe, rows.rel(), rows.names(), binding.conversions));
        if (!recipe.find(Setting.UNENCRYPTED).equals(Optional.of("TRUE"))) {
            query.encryptedSource(snapshot).ifPresent(table -> {
                throw Syntax.error(
                        node.query(),
                        ErrorCode.ENCRYPTION_MISMATCH,
                        table
                                + " is encrypted, but a model keeps categories, classes and means in the clear. To allow that, add the setting UNENCRYPTED = TRUE");
            });
        }
        return new TrainModel(name, node.REPLACE() != null, recipe, Syntax.source(node.query()), query);
    }

    @Override
    public Statement visitDropMiningModel(DropMiningModelContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        if (MiningModel.find(snapshot, name).isPresent()) {
            return new Statement.Define(List.of(new ObjectChange.DropObject(CatalogObject.Namespace.RELATION, name)));
        } else if (node.IF() == null) {
            throw MiningModel.absent(name).at(Syntax.position(node.qualifiedName().start));
        }
        return NOTHING;
    }

    private static Recipe recipe(CreateMiningModelContext node) {
        Algorithm algorithm = Recipe.algorithmNamed(Syntax.name(node.algorithm));
        Map<Setting, String> given = new EnumMap<>(Setting.class);
        for (MiningSettingContext written : node.miningSetting()) {
            Setting setting = Syntax.at(written.start, () -> Recipe.settingNamed(algorithm, Syntax.name(written.name)));
            if (given.put(setting, Syntax.at(written.stop, () -> valueOf(setting, written))) != null) {
                throw Syntax.error(written, ErrorCode.INVALID_MINING_SETTING, setting + " is given twice");
            }
        }
        return Recipe.of(algorithm, given);
    }

    private static String valueOf(Setting setting, MiningSettingContext written) {
        Setting.Kind kind = setting.kind();
        if (kind == Setting.Kind.COLUMN && written.column != null) {
            return Syntax.name(written.column);
        } else if (kind == Setting.Kind.FLAG && (written.TRUE() != null || written.FALSE() != null)) {
            return written.TRUE() != null ? "TRUE" : "FALSE";
        } else if ((kind == Setting.Kind.WHOLE || kind == Setting.Kind.NUMBER)
                && written.NUMBER_LITERAL() != null
                && Expressions.constantValue(LiteralBinder.number(written.stop.getText()))
                        instanceof Datum.Decimal number) {
            return setting.checked(number.value());
        }
        throw setting.wrongValue();
    }
}
