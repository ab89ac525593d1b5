package dev.granary.protocol.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.type.WritableTypeId;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.ApplicationContext;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.catalog.Topic;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.encryption.Seal;
import dev.granary.model.encryption.SealedText;
import dev.granary.model.redo.AccountChange;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.redo.ReplaceKeys;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.segment.Box;
import dev.granary.model.segment.BoxedColumns;
import dev.granary.model.type.SqlType;
import java.io.IOException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notes the oldest format that has every kind of record that is written through it. */
final class FormatFinder extends JsonGeneratorDelegate {
    private static final List<Class<?>> SINCE_FORMAT_2 = List.of(
            Account.class,
            AccountChange.class,
            ApplicationContext.class,
            DataKey.class,
            Encryption.class,
            GrantChange.class,
            KeyRing.class,
            ReplaceKeys.class,
            Seal.class,
            SealedText.class,
            Grantee.class,
            ObjectGrants.class,
            ResourceRules.class,
            TablePolicies.class);

    private static final List<Class<?>> SINCE_FORMAT_3 = List.of(
            Box.class,
            BoxedColumns.class,
            Cube.class,
            DeclaredFunction.class,
            MiningModel.class,
            Pipe.class,
            Topic.class);

    private static final Set<SystemPrivilege> PRIVILEGES_SINCE_FORMAT_3 = EnumSet.of(
            SystemPrivilege.ADMINISTER_TOPICS,
            SystemPrivilege.CREATE_MINING_MODEL,
            SystemPrivilege.CREATE_ANY_MINING_MODEL,
            SystemPrivilege.DROP_ANY_MINING_MODEL,
            SystemPrivilege.SELECT_ANY_MINING_MODEL);
    private static final ClassValue<Integer> FORMATS = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            return isAmong(type, SINCE_FORMAT_3) ? 3 : isAmong(type, SINCE_FORMAT_2) ? 2 : 1;
        }
    };

    private int format = 1;

    FormatFinder(JsonGenerator json) {
        super(json, false);
    }

    int format() {
        return format;
    }

    @Override
    public void writeStartObject(@Nullable Object value) throws IOException {
        note(value);
        super.writeStartObject(value);
    }

    @Override
    public WritableTypeId writeTypePrefix(WritableTypeId type) throws IOException {
        note(type.forValue);
        return super.writeTypePrefix(type);
    }

    private static boolean isAmong(Class<?> type, List<Class<?>> kinds) {
        return kinds.stream().anyMatch(kind -> kind.isAssignableFrom(type));
    }

    private void note(@Nullable Object value) {
        if (value instanceof SqlType type && type.isGeometry()) {
            format = Math.max(format, 3);
        } else if (value != null) {
            format = Math.max(format, namesNewPrivilege(value) ? 3 : FORMATS.get(value.getClass()));
        }
    }

    private static boolean namesNewPrivilege(Object value) {
        return (value instanceof ObjectGrants.Grant given && given.privilege() == ObjectPrivilege.EXECUTE)
                || (value instanceof GrantChange.RevokeObject revoke
                        && revoke.privileges().contains(ObjectPrivilege.EXECUTE))
                || (value instanceof GrantChange.SetPrivilege grant
                        && PRIVILEGES_SINCE_FORMAT_3.contains(grant.privilege()))
                || (value instanceof Grantee grantee
                        && !Collections.disjoint(grantee.privileges().keySet(), PRIVILEGES_SINCE_FORMAT_3));
    }
}
