"""The node types that play each role in a tree. Grammars share most of their words for them.

A type that is missing here makes pieces larger, and a guard is also known by its `condition`.
"""

from __future__ import annotations

from agent_journal.code.syntax.table import word_set

# Their children are statements, or members.
BLOCKS = word_set(
    "block statement_block compound_statement statement_list statements body_statement block_body "
    "colon_block do_group subshell lambda_literal then else do begin ensure "
    "class_body interface_body enum_body enum_body_declarations enum_class_body constructor_body "
    "annotation_type_body declaration_list field_declaration_list accessor_list interface_type "
    "object_type enum_variant_list enumerator_list enum_member_declaration_list "
    "enum_declaration_list const_declaration var_spec_list import_spec_list "
    "switch_body switch_block match_block "
    "protocol_body template_body with_template_body indented_block case_block"
)
# Each is one arm of a larger statement, with a condition of its own.
ARMS = word_set(
    "elif_clause else_if_clause elsif else_clause preproc_elif preproc_elifdef preproc_else "
    "case_clause switch_case switch_default expression_case default_case type_case "
    "communication_case match_arm switch_block_statement_group switch_rule case_statement "
    "default_statement switch_section switch_expression_arm when in_clause when_entry case_item "
    "match_conditional_expression match_default_expression "
    "except_clause catch_clause catch_block rescue "
    "switch_entry switch_statement_case switch_statement_default switch_expression_case "
    "elseif_statement else_statement stab_clause rescue_block after_block"
)
# These follow the `if` beside them, and are only reached when the ones before them are not.
ELSE_ARMS = word_set("elif_clause else_if_clause else_clause elseif_statement else_statement")
# Their branches are values, and no statements.
CHOICES = word_set(
    "conditional_expression ternary_expression conditional "
    "list_comprehension set_comprehension dictionary_comprehension generator_expression"
)
GUARDS = (
    ARMS
    | CHOICES
    | word_set(
        "if_statement if_expression if unless if_modifier unless_modifier preproc_if preproc_ifdef "
        "while_statement while_expression while until while_modifier until_modifier do_statement "
        "do_while_statement for_statement for_in_statement for_expression for for_range_loop "
        "enhanced_for_statement foreach_statement c_style_for_statement "
        "switch_statement switch_expression expression_switch_statement type_switch_statement "
        "match_statement match_expression when_expression case case_match"
    )
)
SHORT_CIRCUITS = word_set("&& || ?? ?: and or")

# A name with its value, among others of its kind.
KEYS = word_set(
    "pair pair_pattern keyword_argument keyed_element field_initializer initializer_pair "
    "shorthand_field_initializer element_value_pair jsx_attribute with_initializer "
    "object_elem named_argument"
)
# These are keys when they have one of the tokens in `NAMING`.
OPTIONAL_KEYS = word_set("argument value_argument attribute_argument array_element_initializer")
NAMING = word_set(": = =>")
KEY_LISTS = word_set(
    "object object_pattern initializer_expression named_imports use_list namespace_use_group"
)
ARGUMENT_LISTS = word_set("argument_list arguments value_arguments")
PARAMETER_LISTS = word_set(
    "parameters formal_parameters parameter_list method_parameters function_value_parameters "
    "class_parameters formal_parameter_list optional_formal_parameters"
)

CALLS = word_set(
    "call call_expression method_invocation invocation_expression function_call_expression "
    "member_call_expression nullsafe_member_call_expression scoped_call_expression command "
    "new_expression object_creation_expression macro_invocation "
    "jsx_opening_element jsx_self_closing_element function_call"
)
ACCESS = word_set(". ?. :: -> ?-> &. optional_chain")
# In Swift and Dart, `.b` is a node beside the `a` of `a.b`.
SUFFIXES = word_set(
    "navigation_suffix selector unconditional_assignable_selector conditional_assignable_selector"
)
ANNOTATIONS = word_set("type type_annotation")
