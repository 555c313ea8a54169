#include "analyzer/compile/recipe.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

namespace culens {

// The fields are divided by NUL, which no argument can hold: file, folder, compiler, targets, then the arguments.

std::string Recipe::serialize() const {
  std::string targets;
  for (const Arch& arch : archs)
    targets += arch.name() + " ";
  std::vector<std::string> fields{command.file, command.directory, command.compiler, targets};
  fields.insert(fields.end(), command.arguments.begin(), command.arguments.end());
  return join(fields, std::string(1, '\0'));
}

Recipe Recipe::deserialize(std::string_view bytes) {
  const std::vector<std::string_view> fields = split(bytes, '\0');
  if (fields.size() < 4)
    throw Error("the database is damaged: a unit's command is cut short");
  Recipe recipe{{fields[0], fields[1], std::string(fields[2]), {fields.begin() + 4, fields.end()}}};
  for (const std::string_view name : split(fields[3], ' '))
    if (const auto arch = parseArch(name))
      recipe.archs.push_back(*arch);
  return recipe;
}

} // namespace culens
