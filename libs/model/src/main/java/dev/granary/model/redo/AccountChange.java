package dev.granary.model.redo;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes to users and their accounts. */
public sealed interface AccountChange extends Change {
    record CreateUser(User user, @Nullable String globalName) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            GrantChange.requireUnused(snapshot, user.name());
            return new SetCredentials(user, globalName, true).applyTo(new PutUser(user).applyTo(snapshot));
        }
    }

    /**
     * Ends the user's tokens. If someone else sets them, it ends the user's grants in protected schemas too, or an
     * administrator could get in by signing in as the user.
     */
    record SetCredentials(User user, @Nullable String globalName, boolean own) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Account account = Account.named(snapshot, user.name());
            if (!own && account.protectedSchema()) {
                throw Rights.protects(user.name());
            } else if (globalName != null
                    && Account.withGlobalName(snapshot, globalName)
                            .filter(other -> !other.equals(account))
                            .isPresent()) {
                throw new GranaryException(
                        ErrorCode.GRANTEE_EXISTS, "Another user is already identified as " + globalName);
            }
            Snapshot next =
                    new PutUser(user).applyTo(snapshot).withObject(account.withCredentials(globalName, List.of()));
            return own ? next : ObjectGrants.without(next, user.name(), owner -> Rights.isProtected(snapshot, owner));
        }
    }

    /** Leaves alone whatever is null. */
    record AlterAccount(
            String user,
            @Nullable Boolean locked,
            @Nullable Boolean protectedSchema,
            @Nullable Long tablespaceId) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Account old = Account.named(snapshot, user);
            Long tablespace = tablespaceId == null
                    ? old.tablespaceId()
                    : Tablespaces.withId(snapshot, tablespaceId).reference();
            return snapshot.withObject(old.withState(
                    Objects.requireNonNullElse(locked, old.locked()),
                    Objects.requireNonNullElse(protectedSchema, old.protectedSchema()),
                    tablespace));
        }
    }

    /** A null value removes the attribute. */
    record SetUserContext(
            String user, String attribute, @Nullable String value) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Account account = Account.named(snapshot, user);
            Map<String, String> context = new HashMap<>(account.context());
            context.compute(attribute, (name, old) -> value);
            return snapshot.withObject(account.withContext(context));
        }
    }

    /** Tokens that expired before this one was made are forgotten. */
    record AddToken(String user, Account.Token token) implements AccountChange {
        private static final int MAX_TOKENS = 100;

        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Account account = Account.named(snapshot, user);
            List<Account.Token> tokens = new ArrayList<>(account.tokens());
            tokens.removeIf(old -> old.expiresMillis() <= token.createdMillis());
            if (tokens.stream().anyMatch(old -> old.name().equals(token.name()))) {
                throw new GranaryException(
                        ErrorCode.NAME_IN_USE, user + " already has an API token called " + token.name());
            } else if (tokens.size() == MAX_TOKENS) {
                throw new GranaryException(
                        ErrorCode.LIMIT_EXCEEDED, "A user may have at most " + MAX_TOKENS + " API tokens");
            }
            tokens.add(token);
            return snapshot.withState(account.withCredentials(account.globalName(), tokens));
        }
    }

    record DropToken(String user, String name) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Account account = Account.named(snapshot, user);
            List<Account.Token> kept = account.tokens().stream()
                    .filter(token -> !token.name().equals(name))
                    .toList();
            if (kept.size() == account.tokens().size()) {
                throw new GranaryException(ErrorCode.UNKNOWN_PATH, user + " has no API token of that name");
            }
            return snapshot.withState(account.withCredentials(account.globalName(), kept));
        }
    }

    /** Is refused while the user owns anything, so that a later user of the name inherits nothing. */
    record DropUser(String user) implements AccountChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            if (Account.named(snapshot, user).protectedSchema()) {
                throw Rights.protects(user);
            }
            Stream.concat(
                            snapshot.tableIds().keySet().stream(),
                            snapshot.objectsOf(user).map(CatalogObject::name))
                    .filter(name -> name.schema().equals(user))
                    .findFirst()
                    .ifPresent(name -> {
                        throw new GranaryException(
                                ErrorCode.USER_OWNS_OBJECTS,
                                "%s owns %s; add CASCADE to drop that too".formatted(user, name.name()));
                    });
            for (TablePolicies table :
                    snapshot.objects(Namespace.POLICIES, TablePolicies.class).toList()) {
                table.policies().stream()
                        .filter(policy -> policy.author().equals(user))
                        .findFirst()
                        .ifPresent(policy -> {
                            throw new GranaryException(
                                    ErrorCode.USER_OWNS_OBJECTS,
                                    "Policy %s on %s has the privileges of %s; replace or drop it first"
                                            .formatted(
                                                    policy.name(),
                                                    snapshot.table(table.tableId())
                                                            .definition()
                                                            .name(),
                                                    user));
                        });
            }
            return GrantChange.forget(snapshot, user)
                    .withoutObject(Namespace.ACCOUNT, ObjectName.global(user))
                    .withUsers(snapshot.users().minus(user));
        }
    }
}
